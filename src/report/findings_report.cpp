// The documents of `health`, `diff` and `preflight`.

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "formats/text/dump_time.hpp"
#include "report/details.hpp"

namespace weft {
namespace {

std::string health_headline(const Diagnosis& diagnosis) {
  const Faults& faults = diagnosis.faults;
  const char* scope = diagnosis.has_counters == false ? " in the cabling; counters are UNCHECKED"
                      : !diagnosis.knows_every_port   ? " on the listed ports; the others are UNKNOWN"
                                                      : "";
  const char* nothing = diagnosis.accepted.empty() ? "NOTHING FOUND" : "NOTHING NEW";
  return faults.empty()
             ? fmt::format("{}{}", nothing, scope)
             : fmt::format("{}{}: {}", counted(faults.size(), "FINDING", "FINDINGS"), scope, counts_by_kind(faults));
}

std::string day_of(std::int64_t time) { return day_text(std::chrono::sys_seconds(std::chrono::seconds(time))); }

bool has_history(const Diagnosis& diagnosis) {
  return diagnosis.dumps > 1 || (!diagnosis.faults.empty() && diagnosis.faults.front().trend != FaultTrend::unknown);
}

void add_health_facts(const Diagnosis& diagnosis, Document& document) {
  auto& facts = document.facts;
  const std::string day = diagnosis.time ? day_of(*diagnosis.time) : "";
  if (has_history(diagnosis)) {
    const auto count = [&](FaultTrend trend) { return std::ranges::count(diagnosis.faults, trend, &Fault::trend); };
    facts.emplace_back("history",
                       fmt::format("{} up to {}: {} new, {} worse, {} fixed", counted(diagnosis.dumps, "dump"), day,
                                   count(FaultTrend::added), count(FaultTrend::worse), diagnosis.fixed.size()));
  } else if (!day.empty()) {
    facts.emplace_back("dumped", day);
  }
  if (diagnosis.restarted_servers > 0)
    facts.emplace_back("restarts",
                       counted(diagnosis.restarted_servers, "server") + " restarted, which is no fault of a cable");
  if (!diagnosis.accepted.empty()) facts.emplace_back("known", counts_by_kind(diagnosis.accepted));
  std::vector<std::string> parts;
  parts.reserve(diagnosis.passed_over.size());
  for (const auto& [name, count] : diagnosis.passed_over) parts.push_back(fmt::format("{} {}", grouped(count), name));
  if (!parts.empty()) facts.emplace_back("not listed", join(parts));
}

std::string history_charts(const Diagnosis& diagnosis) {
  constexpr std::size_t most_cables = 5;
  const std::int64_t start = diagnosis.history.front().time;
  const auto day = [&](std::int64_t time) { return static_cast<double>(time - start) / (24 * 3600); };
  Chart counts{"Findings over time", "days since " + day_of(start), "findings", {{"all", {}}, {"new", {}}}};
  for (const auto& [time, findings, added] : diagnosis.history) {
    counts.series[0].marks.push_back({day(time), static_cast<double>(findings)});
    counts.series[1].marks.push_back({day(time), static_cast<double>(added)});
  }
  Chart rates{"The worst cables over time", counts.x_label, "counts a day"};
  for (const Fault& fault : diagnosis.faults) {
    if (fault.rates.empty() || rates.series.size() == most_cables) continue;
    const Spot& near = fault.near;
    rates.series.push_back(
        {fmt::format("{} port {}: {}", near.told_apart.empty() ? near.name : near.told_apart, near.port, fault.counter),
         {}});
    for (const auto& [time, rate] : fault.rates) rates.series.back().marks.push_back({day(time), rate});
  }
  return charts_svg({counts}, 1) + (rates.series.empty() ? "" : charts_svg({rates}, 1));
}

Json diagnosis_json(const Diagnosis& diagnosis) {
  Json whole = counts_json(diagnosis.fabric);
  whole["findings"] = faults_json(diagnosis.faults);
  if (!diagnosis.has_counters) return whole;
  Json passed_over = Json::object();
  for (const auto& [name, count] : diagnosis.passed_over) passed_over[name] = count;
  whole.update({{"has_counters", *diagnosis.has_counters},
                {"restarted_servers", diagnosis.restarted_servers},
                {"not_listed", passed_over},
                {"known", faults_json(diagnosis.accepted)},
                {"fixed", faults_json(diagnosis.fixed)},
                {"dumps", diagnosis.dumps},
                {"history", Json::array()}});
  for (const auto& [time, findings, added] : diagnosis.history)
    whole["history"].push_back({{"day", day_of(time)}, {"findings", findings}, {"new", added}});
  return whole;
}

void add_health_metrics(const Diagnosis& diagnosis, Metrics& metrics) {
  // A series for each fault of a fabric in ruins would swamp the server.
  constexpr std::size_t most_series = 100;
  const Faults& faults = diagnosis.faults;
  metrics.declare("health_findings", "Findings of each kind, without the accepted ones.");
  for (std::size_t i = 0; i < fault_kind_count; ++i) {
    const auto kind = static_cast<FaultKind>(i);
    metrics.sample({{"kind", std::string(to_string(kind))}},
                   static_cast<double>(std::ranges::count(faults, kind, &Fault::kind)));
  }
  metrics.declare("health_harm", "The likely harm of the worst cables and nodes. From 50 on, jobs suffer.");
  std::map<Metrics::Labels, double> worst;
  for (const Faults& cable : by_cable(faults)) {
    const Fault& fault = cable.front();
    const auto port_of = [](const Spot& spot) {
      return spot.label.empty() && spot.port != 0 ? std::to_string(spot.port) : spot.label;
    };
    if (worst.size() == most_series) break;
    worst.emplace(Metrics::Labels{{"kind", std::string(to_string(fault.kind))},
                                  {"name", fault.near.empty() ? fault.subject : fault.near.name},
                                  {"guid", fault.near.guid == 0 ? "" : guid_text(fault.near.guid)},
                                  {"port", port_of(fault.near)},
                                  {"far_name", fault.far.name},
                                  {"far_port", port_of(fault.far)}},
                  std::round(fault.harm));
  }
  for (const auto& [labels, harm] : worst) metrics.sample(labels, harm);
  metrics.gauge("health_accepted_findings", diagnosis.accepted.size(),
                "Findings that the file of known faults accepts.");
  metrics.gauge("health_has_counters", diagnosis.has_counters == true && diagnosis.knows_every_port,
                "1 if the counters were read.");
  metrics.gauge("health_restarted_servers", diagnosis.restarted_servers, "Servers whose links all went down together.");
  metrics.gauge("health_switches", diagnosis.fabric.switches.size(), "Switches in the dump.");
  metrics.gauge("health_hosts", whole_hosts(diagnosis.fabric), "Hosts in the dump.");
  metrics.gauge("health_links", diagnosis.fabric.link_count(), "Links in the dump.");
  if (diagnosis.time) metrics.gauge("health_dump_timestamp_seconds", *diagnosis.time, "When the dump was made.");
}

}  // namespace

Document document_of(const Diagnosis& diagnosis) {
  const Fabric& fabric = diagnosis.fabric;
  Document document{diagnosis.has_counters ? health_headline(diagnosis) : difference_headline(diagnosis.faults),
                    diagnosis.is_clean() ? Mood::good : Mood::warn, true, fabric.warnings};
  note_pieces(document, fabric);
  add_health_facts(diagnosis, document);
  if (diagnosis.history.size() > 1) document.sections.push_back({.charts = history_charts(diagnosis)});
  document.add(faults_section(diagnosis.faults));
  Section fixed = faults_section(diagnosis.fixed);
  std::tie(fixed.heading, fixed.has_faults) = std::pair("Fixed, or no longer seen, in the last week", false);
  document.add(std::move(fixed));
  return with_details(
      std::move(document), [&] { return diagnosis_json(diagnosis); },
      [&] { return picture_html(fabric, recognise(fabric)); },
      [&](Metrics& metrics) { add_health_metrics(diagnosis, metrics); });
}

Document document_of(const std::vector<Finding>& preflight) {
  const bool is_ready = std::ranges::count(preflight, Finding::Level::fault, &Finding::level) == 0;
  const bool is_clean = std::ranges::count(preflight, Finding::Level::warning, &Finding::level) == 0;
  Document document{is_ready ? "READY" : "NOT READY",
                    !is_ready  ? Mood::bad
                    : is_clean ? Mood::good
                               : Mood::warn,
                    is_ready};
  Json json{{"ready", is_ready}};
  for (const Finding& each : preflight) {
    const char* level = std::array{"ok", "warning", "FAULT"}.at(static_cast<std::size_t>(each.level));
    document.facts.emplace_back(level, printable(each.text));
    json["findings"].push_back({{"level", level}, {"text", each.text}});
  }
  return with_details(std::move(document), [json] { return json; });
}

}  // namespace weft
