// Lists of things to look at: those of `health`, `diff` and `preflight`.

#include <fmt/format.h>

#include <map>

#include "report/details.hpp"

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

std::string health_headline(const Faults& faults, bool has_counters) {
  const char* scope = has_counters ? "" : " in the cabling; counters are UNCHECKED";
  return faults.empty()
             ? fmt::format("NOTHING FOUND{}", scope)
             : fmt::format("{}{}: {}", counted(faults.size(), "FINDING", "FINDINGS"), scope, counts_by_kind(faults));
}

}  // namespace

std::string counts_by_kind(const Faults& faults) {
  std::map<FaultKind, std::size_t> counts;
  for (const Fault& fault : faults) ++counts[fault.kind];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [kind, count] : counts) parts.push_back(fmt::format("{} {}", grouped(count), to_string(kind)));
  return join(parts);
}

std::string difference_headline(const Faults& faults) {
  return faults.empty() ? "SAME CABLING: nothing is missing, new, moved, slower or replaced"
                        : "THE CABLING DIFFERS: " + counts_by_kind(faults);
}

Json faults_json(const Faults& faults) {
  Json rows = Json::array();
  for (const Fault& fault : faults) rows.push_back(fault_json(fault));
  return rows;
}

std::string faults_csv(const Faults& faults) {
  const std::string text = csv_text(faults_json(faults.empty() ? Faults(1) : faults));
  return faults.empty() ? text.substr(0, text.find('\n') + 1) : text;
}

Section faults_section(const Faults& faults) {
  Section section{"", {"kind", "finding"}, Section::Form::list, "findings", 50, 2, true};
  for (const Fault& fault : faults) {
    const bool is_missing = fault.kind == FaultKind::missing || fault.kind == FaultKind::uneven_uplinks;
    section.add({std::string(to_string(fault.kind)), describe(fault)}).marks = {
        {fault.near.guid, fault.far.guid, 0, is_missing}};
  }
  return section;
}

Document document_of(const Diagnosis& diagnosis) {
  const Fabric& fabric = diagnosis.fabric;
  Document document{diagnosis.has_counters ? health_headline(diagnosis.faults, *diagnosis.has_counters)
                                           : difference_headline(diagnosis.faults),
                    diagnosis.is_clean() ? Mood::good : Mood::warn, true, fabric.warnings};
  note_pieces(document, fabric);
  document.add(faults_section(diagnosis.faults));
  const auto json = [&] {
    Json whole = counts_json(fabric);
    if (diagnosis.has_counters) whole["has_counters"] = *diagnosis.has_counters;
    whole["findings"] = faults_json(diagnosis.faults);
    return whole;
  };
  return with_details(std::move(document), json, [&] { return picture_html(fabric, recognise(fabric), {}); });
}

Document document_of(const std::vector<Finding>& preflight) {
  const bool is_ready = std::ranges::count(preflight, Finding::Level::fault, &Finding::level) == 0;
  Document document{is_ready ? "READY" : "NOT READY", is_ready ? Mood::good : Mood::bad, is_ready};
  Json json{{"ready", is_ready}};
  for (const Finding& each : preflight) {
    const char* level = std::array{"ok", "warning", "FAULT"}.at(static_cast<std::size_t>(each.level));
    document.facts.emplace_back(level, printable(each.text));
    json["findings"].push_back({{"level", level}, {"text", each.text}});
  }
  return with_details(std::move(document), [json] { return json; });
}

}  // namespace weft
