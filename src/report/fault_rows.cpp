// Faults as rows: one for each in JSON, and one for each cable in text, on a page and in a CSV.

#include <fmt/format.h>

#include <map>

#include "report/details.hpp"

namespace weft {
namespace {

Json or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json fault_json(const Fault& fault) {
  Json row{{"kind", to_string(fault.kind)}};
  const std::array<std::pair<std::string, const Spot*>, 3> spots{
      {{"", &fault.near}, {"far_", &fault.far}, {"expected_", &fault.expected}}};
  for (const auto& [prefix, spot] : spots) {
    row[prefix + "name"] = or_null(spot->name);
    row[prefix + "guid"] = or_null(spot->guid == 0 ? "" : guid_text(spot->guid));
    row[prefix + "port"] = spot->port == 0 ? Json() : Json(spot->port);
    row[prefix + "label"] = or_null(spot->label);
  }
  row.update({{"counter", or_null(fault.counter)},
              {"value", fault.value ? Json(*fault.value) : Json()},
              {"detail", fault.detail},
              {"text", describe(fault)},
              {"action", remedy_for(fault.kind)}});
  for (const auto& [prefix, spot] : std::span(spots).first(2)) {
    row.update({{prefix + "told_apart", or_null(spot->told_apart)},
                {prefix + "rack", or_null(spot->rack)},
                {prefix + "height", or_null(spot->height)},
                {prefix + "part", or_null(spot->part)},
                {prefix + "serial", or_null(spot->serial)}});
  }
  row.update({{"per_day", fault.per_day ? Json(*fault.per_day) : Json()},
              {"subject", or_null(fault.subject)},
              {"trend", or_null(to_string(fault.trend))},
              {"first_seen", or_null(fault.first_seen)},
              {"last_seen", or_null(fault.last_seen)}});
  return row;
}

std::string kinds_of(const Faults& cable) {
  std::vector<std::string> kinds;
  for (const Fault& fault : cable) add_once(kinds, std::string(to_string(fault.kind)));
  return join(kinds, "+");
}

// The worst of the cable's faults, with the words and the news of them all.
Fault merged(const Faults& cable) {
  Fault all = cable.front();
  std::vector<std::string> details;
  for (const Fault& fault : cable) {
    const bool is_turned = fault.near.guid != all.near.guid || fault.near.port != all.near.port;
    add_once(details, fault.detail + (is_turned && !fault.counter.empty() ? " at the far end" : ""));
    if (all.expected.empty() && !fault.expected.empty())
      details.back() += fmt::format("; the {} end belongs in {}", is_turned ? "near" : "far", describe(fault.expected));
    if (fault.trend == FaultTrend::added && all.trend == FaultTrend::same && fault.harm >= all.harm / 2)
      all.trend = FaultTrend::worse;
  }
  std::erase(details, "");
  all.detail = join(details, "; ");
  return all;
}

std::string remedies_of(const Faults& cable) {
  std::vector<std::string> remedies;
  for (const Fault& fault : cable) {
    if (fault.harm >= cable.front().harm / 4) add_once(remedies, std::string(remedy_for(fault.kind)));
  }
  return join(remedies, ". ");
}

Json cables_json(const Faults& faults) {
  Json rows = Json::array();
  for (const Faults& cable : by_cable(faults))
    rows.emplace_back(fault_json(merged(cable))).update({{"action", remedies_of(cable)}, {"kinds", kinds_of(cable)}});
  return rows;
}

std::string modules_of(const Fault& fault) {
  std::vector<std::string> modules;
  for (const Spot* spot : {&fault.near, &fault.far}) {
    if (!spot->part.empty() || !spot->serial.empty())
      add_once(modules, fmt::format("PN {} SN {}", spot->part, spot->serial));
  }
  return join(modules, " -> ");
}

std::string news_of(const Fault& fault) {
  if (fault.trend == FaultTrend::unknown) return "";
  const std::string rate =
      !fault.per_day ? ""
      : *fault.per_day < 10
          ? fmt::format(", {:.2g} a day", *fault.per_day)
          : fmt::format(", {} a day", grouped(static_cast<std::uint64_t>(std::min(*fault.per_day + 0.5, 1e18))));
  if (fault.trend == FaultTrend::fixed) return fmt::format("from {} to {}{}", fault.first_seen, fault.last_seen, rate);
  return fault.trend == FaultTrend::added
             ? "NEW" + rate
             : fmt::format("{}since {}{}", fault.trend == FaultTrend::worse ? "WORSE, " : "", fault.first_seen, rate);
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
  const std::string text = csv_text(cables_json(faults.empty() ? Faults(1) : faults));
  return faults.empty() ? text.substr(0, text.find('\n') + 1) : text;
}

Section faults_section(const Faults& faults) {
  Section section{
      "", {"kind", "history", "cable", "findings", "modules", "what to do"}, Section::Form::list, "", 50, 6, true};
  for (const Faults& cable : by_cable(faults)) {
    const Fault all = merged(cable);
    const bool is_missing = all.kind == FaultKind::missing || all.kind == FaultKind::uneven_uplinks;
    section
        .add({kinds_of(cable), news_of(all), describe_place(all), all.detail, modules_of(all),
              all.trend == FaultTrend::fixed ? "" : remedies_of(cable)})
        .marks = {{all.near.guid, all.far.guid, all.near.port, is_missing}};
  }
  for (std::size_t column = section.columns.size() - 1; column > 0; --column) {
    if (std::ranges::any_of(section.rows, [&](const Row& row) { return !row.cells[column].empty(); })) continue;
    section.columns.erase(section.columns.begin() + static_cast<std::ptrdiff_t>(column));
    for (Row& row : section.rows) row.cells.erase(row.cells.begin() + static_cast<std::ptrdiff_t>(column));
  }
  section.text_columns = section.columns.size();
  section.records = [&faults] { return json_text(cables_json(faults)); };
  return section;
}

}  // namespace weft
