
#include <fmt/format.h>

#include "report/details.hpp"
#include "report/html/assets.hpp"

namespace weft {
namespace {

Json rows_json(const Section& section) {
  Json rows = Json::array();
  for (const Row& row : section.rows) {
    Json marks = Json::array();
    for (const Row::Mark& mark : row.marks)
      marks.push_back({{"from", guid_text(mark.from)},
                       {"to", guid_text(mark.to)},
                       {"port", mark.port},
                       {"isMissing", mark.is_missing}});
    rows.push_back({{"cells", row.cells}, {"mood", to_string(row.mood)}, {"marks", std::move(marks)}});
  }
  return rows;
}

// Green is for a page with nothing else to tell.
Mood banner_of(const Document& document) {
  if (!document.warnings.empty()) return std::max(document.mood, Mood::warn);
  const bool has_bad_news = std::ranges::any_of(document.sections, [](const Section& section) {
    return std::ranges::any_of(section.rows, [](const Row& row) { return row.mood >= Mood::warn; });
  });
  return document.mood == Mood::good && has_bad_news ? Mood::plain : document.mood;
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  for (char letter : printable(text)) {
    if (std::string_view("&<>\"'").find(letter) == std::string_view::npos) {
      result += letter;
    } else {
      result += fmt::format("&#{};", static_cast<int>(letter));
    }
  }
  return result;
}

std::string html_element(std::string_view tag, std::string_view text, std::string_view css_class) {
  return fmt::format("<{0}{1}>{2}</{0}>\n", tag, css_class.empty() ? "" : fmt::format(" class=\"{}\"", css_class),
                     escaped(text));
}

std::string html_data(std::string_view id, const Json& json) {
  // Inside a script element, only a `<` could end the data.
  std::string text;
  for (char letter : json.dump(-1, ' ', false, Json::error_handler_t::replace))
    letter == '<' ? text += "\\u003c" : text += letter;
  return fmt::format("<script id=\"{}\" type=\"application/json\">{}</script>\n", id, text);
}

// The page's script makes the tables, and takes the large figures from the JSON.
std::string to_html(const Document& document) {
  std::string body = html_element("h1", document.headline, to_string(banner_of(document)));
  for (const std::string& warning : each_once(document.warnings))
    body += html_element("p", "Warning: " + warning, "warning");
  body += R"(<div id="figures"></div><dl>)";
  for (const auto& [label, value] : document.facts) body += html_element("dt", label) + html_element("dd", value);
  body += "</dl>\n";
  body += R"(<div id="speeds"></div>)";
  Json tables = Json::array();
  for (const Section& section : document.sections) {
    body += (section.heading.empty() ? "" : html_element(section.rows.empty() ? "p" : "h2", section.heading)) +
            section.charts + fmt::format(R"(<div id="table-{}"></div>)", tables.size());
    tables.push_back({{"title", section.heading},
                      {"columns", section.columns},
                      {"key", section.key},
                      {"records", section.records ? Json::parse(section.records()) : Json()},
                      {"textColumns", section.text_columns},
                      {"hasFaults", section.has_faults},
                      {"rows", rows_json(section)}});
  }
  if (document.details->picture) body += document.details->picture();
  body += html_data("tables", tables) + html_data("result", document.details->json());
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
{}<style>{}</style></head><body>
{}<script type="module">{}</script></body></html>
)",
                     html_element("title", "Weft: " + document.headline), assets::page_css, body, assets::page_js);
}

}  // namespace weft
