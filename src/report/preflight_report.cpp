#include "report/preflight_report.hpp"

#include <algorithm>

#include "report/json/json_parts.hpp"
#include "report/text/text_layout.hpp"
#include "support/text.hpp"

namespace weft {
namespace {

const char* level_name(const Finding& finding) {
  return std::array{"ok", "warning", "FAULT"}.at(static_cast<std::size_t>(finding.level));
}

}  // namespace

bool is_ready(const std::vector<Finding>& findings) {
  return std::none_of(findings.begin(), findings.end(),
                      [](const Finding& each) { return each.level == Finding::Level::fault; });
}

std::string preflight_text(const std::vector<Finding>& findings) {
  Facts facts;
  for (const Finding& each : findings) facts.emplace_back(level_name(each), printable(each.text));
  return (is_ready(findings) ? "READY\n\n" : "NOT READY\n\n") + aligned_facts(facts);
}

std::string preflight_json(const std::vector<Finding>& findings) {
  Json json{{"ready", is_ready(findings)}};
  for (const Finding& each : findings) json["findings"].push_back({{"level", level_name(each)}, {"text", each.text}});
  return json_text(json);
}

}  // namespace weft
