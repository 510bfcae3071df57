// The document of `probe`.

#include <fmt/format.h>

#include <cmath>

#include "analysis/flow_paths.hpp"
#include "report/details.hpp"

namespace weft {
namespace {

std::size_t rounds_of(const Probe& probe) { return probe.plan.empty() ? 0 : probe.plan.back().round; }

std::string probe_headline(const Probe& probe) {
  if (probe.results == 0)
    return fmt::format("{} with {} test {}", counted(rounds_of(probe), "round"), counted(probe.plan.size(), "pair"),
                       counted(probe.testable_cables, "cable"));
  if (!probe.findings.empty())
    return fmt::format("{}: {}", counted(probe.findings.size(), "FINDING", "FINDINGS"),
                       describe(probe.findings.front()));
  return probe.unexplained_results == 0
             ? fmt::format("NOTHING SLOW in {}", counted(probe.results, "test"))
             : fmt::format("NO ONE CAUSE for {}", counted(probe.unexplained_results, "slow or missing test"));
}

Json tests_json(const Fabric& fabric, const std::vector<PairTest>& plan) {
  Json rows = Json::array();
  for (const auto& [round, source, target] : plan) {
    rows.push_back({{"round", round},
                    {"source", fabric.nodes[fabric.endpoints[source].node].name},
                    {"target", fabric.nodes[fabric.endpoints[target].node].name},
                    {"source_lid", fabric.endpoints[source].address.lid},
                    {"target_lid", fabric.endpoints[target].address.lid}});
  }
  return rows;
}

Json probe_json(const Probe& probe) {
  Json json{{"adaptive", probe.is_adaptive},
            {"rounds", rounds_of(probe)},
            {"testable_cables", probe.testable_cables},
            {"untestable", Json::array()},
            {"alike", Json::array()},
            {"results", probe.results},
            {"slow_results", probe.slow_results},
            {"missing_results", probe.missing_results},
            {"unexplained_results", probe.unexplained_results},
            {"findings", faults_json(probe.findings)},
            {"tests", tests_json(probe.fabric, probe.plan)},
            {"slow_tests", Json::array()}};
  for (const auto& [result, share, is_bad] : probe.outcomes) {
    if (!is_bad) continue;
    json["slow_tests"].push_back({{"source", name_of(probe.fabric, result.pairs.front().first)},
                                  {"target", name_of(probe.fabric, result.pairs.front().second)},
                                  {"share", result.bandwidth ? Json(share) : Json()}});
  }
  for (ChannelId id : probe.untestable) json["untestable"].push_back(channel_json(probe.fabric, id));
  for (const Faults& group : probe.alike) json["alike"].push_back(faults_json(group));
  return json;
}

std::vector<ChannelId> channels_of_test(const Probe& probe, EndpointId source, EndpointId target) {
  std::vector<Crossed> crossed;
  append_crossed(probe.fabric, probe.routing, source, target, crossed);
  std::vector<ChannelId> channels;
  channels.reserve(crossed.size());
  for (const Crossed& each : crossed) channels.push_back(each.channel);
  return channels;
}

void add_test_row(const Probe& probe, std::vector<std::string> cells, EndpointId source, EndpointId target,
                  Section& table) {
  Row& row = table.add(std::move(cells));
  row.marks = {{probe.fabric.node(probe.fabric.endpoints[source].at).guid}};
  for (ChannelId id : channels_of_test(probe, source, target)) row.marks.push_back(mark_of(probe.fabric, id));
}

// A page lists the first rounds of a large plan.
Section plan_section(const Probe& probe) {
  constexpr std::size_t most_rows = 2000;
  Section table{probe.results == 0 ? "The tests (-o saves them all)"
                                   : "Tests that would clear the cables that are still in doubt (-o saves them)",
                {"round", "source", "target"},
                Section::Form::table,
                probe.plan.size() > most_rows ? "" : "tests",
                5,
                3};
  for (const auto& [round, source, target] : std::span(probe.plan).first(std::min(probe.plan.size(), most_rows)))
    add_test_row(probe, {grouped(round), name_of(probe.fabric, source), name_of(probe.fabric, target)}, source, target,
                 table);
  return table;
}

Section bad_tests_section(const Probe& probe) {
  Section table{"Slow tests", {"source", "target", "of the usual"}, Section::Form::table, "slow_tests", 5, 2};
  for (const auto& [result, share, is_bad] : probe.outcomes) {
    if (!is_bad) continue;
    const auto [source, target] = result.pairs.front();
    add_test_row(probe,
                 {name_of(probe.fabric, source), name_of(probe.fabric, target),
                  result.bandwidth ? fmt::format("{:.0f}%", 100 * share) : "missing"},
                 source, target, table);
  }
  return table;
}

std::string outcomes_chart(const Probe& probe) {
  constexpr std::size_t most_points = 400;
  std::vector<double> shares;
  shares.reserve(probe.outcomes.size());
  for (const Probe::Outcome& each : probe.outcomes) shares.push_back(100 * each.share);
  std::ranges::sort(shares);
  Chart chart{"All tests, the slowest first", "tests", "% of the usual bandwidth", {{"", {}}}};
  // The slowest are few, and each of them counts.
  for (std::size_t i = 0; i < shares.size(); i += i < most_points ? 1 : 1 + shares.size() / most_points)
    chart.series[0].marks.push_back({static_cast<double>(i + 1), shares[i]});
  return charts_svg({chart}, 1);
}

std::string probe_picture(const Probe& probe) {
  const IdVector<ChannelId, double> none(probe.fabric.channels.size());
  Overlay all{"tests", none, &probe.routing.tables};
  Overlay bad{"slow tests", none, &probe.routing.tables};
  for (const PairTest& test : std::span(probe.plan).first(probe.results == 0 ? probe.plan.size() : 0)) {
    for (ChannelId id : channels_of_test(probe, test.source, test.target)) ++all.values[id];
  }
  for (const Probe::Outcome& each : probe.outcomes) {
    for (const auto& [source, target] : each.result.pairs) {
      for (ChannelId id : channels_of_test(probe, source, target)) {
        ++all.values[id];
        bad.values[id] += each.is_bad ? 1 : 0;
      }
    }
  }
  return picture_html(probe.fabric, recognise(probe.fabric),
                      probe.results == 0 ? std::vector{all} : std::vector{bad, all});
}

}  // namespace

Document document_of(const Probe& probe) {
  const Fabric& fabric = probe.fabric;
  const bool is_open = !probe.findings.empty() || probe.unexplained_results > 0 || !probe.untestable.empty() ||
                       !probe.alike.empty() || probe.is_adaptive;
  Document document{probe_headline(probe), is_open ? Mood::warn : Mood::good, true, fabric.warnings};
  if (probe.is_adaptive)
    document.warnings.emplace_back(
        "the switches route adaptively, so tests tell only of adapters and their cables, and pairs of a round may "
        "share links. Switch adaptive routing off to test the cables between switches");
  if (probe.results > 0)
    document.facts.emplace_back(
        "tests",
        fmt::format("{} in all, {} slow or failed, {} missing, {} unexplained", grouped(probe.results),
                    grouped(probe.slow_results), grouped(probe.missing_results), grouped(probe.unexplained_results)));
  document.add(faults_section(probe.findings));
  if (probe.outcomes.size() > 1) document.sections.push_back({.charts = outcomes_chart(probe)});
  document.add(bad_tests_section(probe));
  Section untestable{
      "Cables that no route uses, and so cannot be tested", {"cable"}, Section::Form::list, "untestable", 20};
  for (ChannelId id : probe.untestable) untestable.add({describe(fabric, id)}).marks = {mark_of(fabric, id)};
  document.add(std::move(untestable));
  Section alike{"Cables that no test tells apart", {"cables"}, Section::Form::list, "alike", 20};
  for (const Faults& group : probe.alike) {
    std::vector<std::string> places;
    for (const Fault& each : group) places.push_back(describe_place(each));
    alike.add({join(places, "; ")});
  }
  document.add(std::move(alike));
  document.add(plan_section(probe));
  return with_details(
      std::move(document), [&] { return probe_json(probe); }, [&] { return probe_picture(probe); });
}

std::string pair_tests_csv(const Fabric& fabric, const std::vector<PairTest>& plan,
                           const std::vector<double>& gigabits) {
  Json rows = tests_json(fabric, plan);
  for (std::size_t i = 0; i < gigabits.size(); ++i) rows[i]["gbps"] = std::round(100 * gigabits[i]) / 100;
  return plan.empty() ? "round,source,target,source_lid,target_lid\n" : csv_text(rows);
}

}  // namespace weft
