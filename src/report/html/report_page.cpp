#include "report/html/report_page.hpp"

#include <fmt/format.h>

#include "report/html/html.hpp"
#include "report/json/json_parts.hpp"

namespace weft {

std::string to_html(const ReportPage& page) {
  Facts facts = page.facts;
  // The figures say that.
  std::erase_if(facts, [](const auto& fact) { return fact.first == "fabric" || fact.first == "jobs"; });
  const char* mood = std::array{"good", "warn", "bad"}.at(static_cast<std::size_t>(page.mood));
  return html_page(
      "Weft: " + page.headline,
      fmt::format(R"({}<div id="figures"></div>{}{}{}<div id="listings"></div>{}{})",
                  html_element("h1", page.headline, mood), html_facts(facts), html_list("Warnings", page.warnings),
                  page.charts, page.picture, html_data("result", Json::parse(page.json).dump())));
}

}  // namespace weft
