#include "report/html/pages.hpp"

#include <fmt/format.h>

#include "diagnose/patterns.hpp"
#include "report/comparison_report.hpp"
#include "report/diagnosis_report.hpp"
#include "report/fabric_report.hpp"
#include "report/fault_report.hpp"
#include "report/html/chart.hpp"
#include "report/html/picture.hpp"
#include "report/html/report_page.hpp"
#include "report/text/phrases.hpp"
#include "report/text/routing_report.hpp"
#include "report/text/simulation_report.hpp"
#include "report/update_report.hpp"
#include "report/whatif_report.hpp"

namespace weft {
namespace {

// No verdict on a fabric in pieces is good news.
std::string finish(ReportPage page, const Fabric& fabric, const Shape& shape, const Overlay& overlay) {
  if (fabric.piece_count > 1) {
    page.headline += fmt::format(". The fabric is in {} PIECES", grouped(fabric.piece_count));
    page.mood = std::max(page.mood, Mood::warn);
  }
  page.picture = picture_html(fabric, shape, overlay);
  return to_html(page);
}

void add_cycle(const Fabric& fabric, const std::vector<TracedHop>& cycle, const char* heading, Overlay& overlay) {
  if (!overlay.steps.empty()) return;
  overlay.steps_heading = heading;
  for (const TracedHop& hop : cycle)
    overlay.steps.push_back({hop.channel, fmt::format("{} on VL {}", describe(fabric, hop.channel), hop.vl)});
}

Overlay overlay_of(const Fabric& fabric, const Verdict& verdict, const ForwardingTables* tables) {
  const WorstLoop loop = worst_loop(verdict);
  Overlay overlay{"routes",
                  {verdict.loads.routes.begin(), verdict.loads.routes.end()},
                  fmt::format("The credit loop that breaks {}", loop.verdict)};
  // A loop that only some uses can close comes after one that the cutover can.
  if (!verdict.passes() || verdict.transition_loop.empty()) {
    for (const LoopStep& step : loop.steps) overlay.steps.push_back({step.channel, describe(fabric, step)});
  }
  add_cycle(fabric, verdict.transition_loop, "A cycle that is possible while the switches are being updated", overlay);
  overlay.tables = tables;
  return overlay;
}

Mood mood_of(const Verdict& verdict) {
  return !verdict.passes()                                                              ? Mood::bad
         : verdict.standing() != Standing::proven || !worst_loop(verdict).steps.empty() ? Mood::warn
                                                                                        : Mood::good;
}

ReportPage page_of(const Assessment& assessment) {
  const Verdict& verdict = assessment.checked.verdict;
  ReportPage page{headline(assessment), assessment.passes() ? mood_of(verdict) : Mood::bad, routing_json(assessment),
                  routing_facts(assessment), all_warnings(assessment.fabric, assessment.checked)};
  if (assessment.checked.change && !verdict.transition_safe()) {
    page.headline += verdict.transition_loop.empty() ? ". The CUTOVER is UNCHECKED"
                                                     : ". The CUTOVER CAN LOOP in one step: use weft update";
    page.mood = std::max(page.mood, Mood::warn);
  }
  return page;
}

std::string simulation_headline(const Experiment& experiment, const Simulation& simulation, const sim::Point& shown) {
  if (!shown.deadlock.empty()) return fmt::format("DEADLOCK at load {:.3g}", shown.offered);
  if (shown.completion)
    return fmt::format("The workload completes in {} cycles", grouped(static_cast<std::uint64_t>(*shown.completion)));
  const std::string& name = experiment.routing_name;
  const std::optional<double> steady = simulation.saturation();
  if (!steady)
    return fmt::format("{} is steady at no load that was tried, and carries up to {:.3f} of the hosts' link rate", name,
                       simulation.throughput());
  if (!simulation.saturation_below())
    return fmt::format(
        "{} is steady at every load that was tried, up to {:.3f} of the hosts' link rate. Its limit was not reached",
        name, *steady);
  return fmt::format("{} is steady up to {:.3f} of the hosts' link rate, and not at {:.3f}", name, *steady,
                     *simulation.saturation_below());
}

std::string simulation_charts(const Simulation& simulation, const sim::Point& shown) {
  constexpr const char* offered = "offered load, share of a host's link";
  constexpr const char* accepted = "accepted, share of a host's link";
  Chart throughput{"Throughput", offered, accepted, {{"", {}}}};
  Chart latency{"Latency while steady", offered, "mean latency, cycles", {{"", {}}}};
  Chart series{fmt::format("Over time, at load {:.3g}", shown.offered), "cycle", accepted, {{"", {}}}};
  for (const sim::Point& point : simulation.points) {
    throughput.series[0].marks.push_back({point.offered, point.accepted, point.accepted_margin});
    if (point.state == sim::State::steady)
      latency.series[0].marks.push_back(
          {point.offered, point.latency_mean, point.has_latency_interval ? point.latency_margin : 0});
  }
  if (simulation.saturation() && simulation.saturation_below())
    throughput.moments = latency.moments = {{*simulation.saturation(), "saturation"}};
  if (simulation.ceiling && simulation.ceiling->upper < 1)
    throughput.moments.emplace_back(simulation.ceiling->upper, "ceiling");
  for (const sim::Point::Moment& moment : shown.series)
    series.series[0].marks.push_back({moment.cycle, moment.accepted});
  for (const auto& [cycle, what] : shown.events) series.moments.emplace_back(cycle, what);
  series.starts_at_zero = false;
  std::string charts;
  for (const Chart* chart : {&throughput, &latency, &series})
    charts += chart->series[0].marks.size() > 1 ? charts_svg({*chart}, 1) : "";
  return charts;
}

}  // namespace

std::string fabric_page(const Fabric& fabric, const Shape& shape) {
  return fabric_page(fabric, shape, roles_of(fabric));
}

std::string fabric_page(const Fabric& fabric, const Shape& shape, const Roles& roles) {
  const Faults faults = cabling_faults(fabric, shape, roles);
  return finish({fmt::format("{}. {}", shape_summary(shape), cabling_headline(shape, faults)),
                 faults.empty() ? Mood::good : Mood::warn, fabric_json(fabric, shape, roles),
                 fabric_facts(fabric, shape, roles), fabric.warnings},
                fabric, shape, {.servers = roles.compute});
}

std::string diagnosis_page(const Diagnosis& diagnosis) {
  const Fabric& fabric = diagnosis.fabric;
  const bool is_good = diagnosis.faults.empty() && diagnosis.has_counters.value_or(true);
  return finish({diagnosis_headline(diagnosis),
                 is_good ? Mood::good : Mood::warn,
                 diagnosis_json(diagnosis),
                 {},
                 fabric.warnings},
                fabric, recognise(fabric), {});
}

std::string routing_page(const Assessment& assessment, const Shape& shape) {
  const auto& [fabric, checked] = std::tie(assessment.fabric, assessment.checked);
  return finish(page_of(assessment), fabric, shape, overlay_of(fabric, checked.verdict, &checked.routing.tables));
}

std::string cutover_page(const Assessment& before, const Assessment& after, const Diagnosis& cabling) {
  const Fabric& fabric = after.fabric;
  ReportPage page = page_of(after);
  page.json = cutover_json(before, after, cabling.faults);
  page.facts = cutover_facts(before, after);
  if (!cabling.faults.empty()) {
    page.headline += ". " + difference_headline(cabling.faults);
    page.mood = std::max(page.mood, Mood::warn);
  }
  Overlay overlay = overlay_of(fabric, after.checked.verdict, &after.checked.routing.tables);
  IdVector<ChannelId, double> old;
  IdVector<ChannelId, double> gained;
  for (ChannelId id : overlay.values.ids()) {
    const SwitchId at = find_switch(before.fabric, fabric.node(fabric.channels[id].from).guid);
    const ChannelId was =
        at == no_id<SwitchId> ? no_id<ChannelId> : before.fabric.channel_at(at, fabric.exit_ports[id]);
    old.add(was == no_id<ChannelId> ? 0 : static_cast<double>(before.checked.verdict.loads.routes[was]));
    gained.add(overlay.values[id] - old[id]);
  }
  overlay.further_measures = {{"routes of the old routing", old}, {"routes gained", gained}};
  return finish(page, fabric, recognise(fabric), overlay);
}

std::string update_page(const Cutover& cutover) {
  const Fabric& fabric = cutover.fabric;
  const UpdateVerdict& verdict = cutover.update.verdict;
  const bool is_good =
      cutover.standing() == Standing::proven && verdict.old_loop_ends() == 0 &&
      std::ranges::all_of(verdict.steps(), [](const StepVerdict& step) { return step.covers == every_use; });
  Overlay overlay{.tables = verdict.proven() ? &cutover.update.stages.back().routing.tables : nullptr};
  for (const Stage& stage : cutover.update.stages)
    overlay.further_measures.emplace_back(fmt::format("routes at stage {}", overlay.further_measures.size() + 1),
                                          load_under(fabric, stage.routing.tables, {}));
  for (const StepVerdict& step : verdict.steps())
    add_cycle(fabric, step.loop, "The old routing's credit loop", overlay);
  return finish({update_headline(cutover),
                 !verdict.proven() ? Mood::bad
                 : is_good         ? Mood::good
                                   : Mood::warn,
                 update_json(cutover), update_facts(cutover), fabric.warnings},
                fabric, recognise(fabric), overlay);
}

std::string comparison_page(const Comparison& comparison, const Shape& shape) {
  const Fabric& fabric = comparison.fabric;
  const Contender* best = best_contender(comparison);
  ReportPage page{
      "None of these routings is safe for all traffic", Mood::bad, comparison_json(comparison), {}, fabric.warnings};
  Overlay overlay;
  if (best != nullptr) {
    page.headline = fmt::format("{} is the best balanced of the safe routings, with max_load {}", best->name,
                                grouped(best->verdict->loads.max_load));
    page.mood = mood_of(*best->verdict);
    overlay = overlay_of(fabric, *best->verdict, nullptr);
    overlay.measure = "routes of " + best->name;
  }
  for (const Contender& each : comparison.contenders) {
    if (each.verdict && &each != best)
      overlay.further_measures.emplace_back("routes of " + each.name,
                                            overlay_of(fabric, *each.verdict, nullptr).values);
  }
  return finish(page, fabric, shape, overlay);
}

std::string whatif_page(const WhatIf& whatif, const Shape& shape) {
  Consequence most{.passes = true};
  for (const Consequence& each : whatif.worst_first) {
    most.passes = most.passes && each.passes;
    most.harm = std::max(most.harm, each.harm);
    most.bandwidth_lost = std::max(most.bandwidth_lost, each.bandwidth_lost);
    most.hosts_cut_off = std::max(most.hosts_cut_off, each.hosts_cut_off);
  }
  const std::string headline =
      !most.passes ? "Some failure leaves no safe routing"
                   : fmt::format(
                         "At worst a failure costs the remaining hosts {:.1f}% of their bandwidth, costs {:.1f}% of "
                         "all bandwidth, or cuts off {}",
                         100 * most.harm, 100 * most.bandwidth_lost, counted(most.hosts_cut_off, "host"));
  const Mood mood = !most.passes ? Mood::bad : most.hosts_cut_off > 0 ? Mood::warn : Mood::good;
  return finish({headline, std::max({mood, mood_of(whatif.whole.verdict), mood_of(whatif.of_source)}),
                 whatif_json(whatif), whatif_facts(whatif), whatif.fabric.warnings},
                whatif.fabric, shape, overlay_of(whatif.fabric, whatif.whole.verdict, &whatif.whole.routing.tables));
}

std::string simulation_page(const Experiment& experiment, const Simulation& simulation) {
  const sim::Point* shown = &simulation.points.back();
  for (const sim::Point& point : simulation.points)
    shown = shown->deadlock.empty() && !point.deadlock.empty() ? &point : shown;
  Overlay overlay{fmt::format("% in use at load {:.3g}", shown->offered)};
  // A packet that straddles the window's end counts whole.
  for (ChannelId channel : experiment.fabric.channels.ids())
    overlay.values.add(100 * std::min(1.0, shown->channel_use(channel)));
  add_cycle(experiment.fabric, shown->deadlock, "The deadlock", overlay);
  if (experiment.checked) overlay.tables = &experiment.checked->routing.tables;
  const bool is_good = experiment.proven && (shown->completion || simulation.saturation()) &&
                       (!experiment.checked || experiment.checked->verdict.standing() == Standing::proven);
  return finish({simulation_headline(experiment, simulation, *shown),
                 !shown->deadlock.empty() ? Mood::bad
                 : is_good                ? Mood::good
                                          : Mood::warn,
                 simulation_json(experiment, simulation, false), simulation_facts(experiment, simulation),
                 experiment.warnings, simulation_charts(simulation, *shown)},
                experiment.fabric, experiment.shape, overlay);
}

}  // namespace weft
