#include "report/fault_report.hpp"

#include <map>

#include "report/text/text_layout.hpp"
#include "support/text.hpp"

namespace weft {
namespace {

Json fault_json(const Fault& fault) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json row{{"kind", to_string(fault.kind)}};
  for (const auto& [prefix, spot] :
       {std::pair<std::string, const Spot*>("", &fault.near), {"far_", &fault.far}, {"expected_", &fault.expected}}) {
    row[prefix + "name"] = or_null(spot->name);
    row[prefix + "guid"] = or_null(spot->guid == 0 ? "" : guid_text(spot->guid));
    row[prefix + "port"] = spot->port == 0 ? Json() : Json(spot->port);
    row[prefix + "label"] = or_null(spot->label);
  }
  row.update({{"counter", or_null(fault.counter)},
              {"value", fault.value ? Json(*fault.value) : Json()},
              {"detail", fault.detail},
              {"text", describe(fault)}});
  return row;
}

std::string counts_by_kind(const Faults& faults) {
  std::map<FaultKind, std::size_t> counts;
  for (const Fault& fault : faults) ++counts[fault.kind];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [kind, count] : counts) parts.push_back(fmt::format("{} {}", grouped(count), to_string(kind)));
  return join(parts);
}

}  // namespace

Json faults_json(const Faults& faults) {
  Json rows = Json::array();
  for (const Fault& fault : faults) rows.push_back(fault_json(fault));
  return rows;
}

std::string faults_text(const Faults& faults) {
  constexpr std::size_t most_lines = 50;
  Facts lines;
  for (const Fault& fault : std::span(faults).first(std::min(faults.size(), most_lines)))
    lines.emplace_back(to_string(fault.kind), describe(fault));
  if (faults.size() > most_lines)
    lines.emplace_back("and", grouped(faults.size() - most_lines) + " more, which --json and --csv list");
  return faults.empty() ? "" : '\n' + aligned_facts(lines);
}

std::uint64_t missing_cables(const Shape& shape, const Faults& faults) {
  const auto listed = static_cast<std::uint64_t>(std::ranges::count(faults, FaultKind::missing, &Fault::kind));
  return shape.missing_switches > 0 ? std::max(listed, shape.missing_cables) : listed;
}

std::string cabling_headline(const Shape& shape, const Faults& faults) {
  Faults others = faults;
  std::erase_if(others, [](const Fault& fault) {
    return fault.kind == FaultKind::missing || fault.kind == FaultKind::missing_switch;
  });
  std::vector<std::string> parts;
  if (const std::uint64_t cables = missing_cables(shape, faults); cables > 0)
    parts.push_back(counted(cables, "cable") + " missing");
  if (shape.missing_switches > 0) parts.push_back(counted(shape.missing_switches, "switch", "switches") + " missing");
  if (!others.empty()) parts.push_back(counts_by_kind(others));
  return parts.empty() ? "Nothing is missing, miscabled or slow" : join(parts);
}

std::string health_headline(const Faults& faults, bool has_counters) {
  const char* scope = has_counters ? "" : " in the cabling; counters are UNCHECKED";
  return faults.empty()
             ? fmt::format("NOTHING FOUND{}", scope)
             : fmt::format("{}{}: {}", counted(faults.size(), "FINDING", "FINDINGS"), scope, counts_by_kind(faults));
}

std::string difference_headline(const Faults& faults) {
  return faults.empty() ? "SAME CABLING: nothing is missing, new, moved, slower or replaced"
                        : "THE CABLING DIFFERS: " + counts_by_kind(faults);
}

}  // namespace weft
