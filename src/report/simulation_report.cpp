#include <fmt/format.h>

#include "fabric/names.hpp"
#include "report/details.hpp"
#include "report/simulation_json.hpp"
#include "report/workload_report.hpp"

namespace weft {
namespace {

Section trace_section(const Fabric& fabric, const sim::Point& point) {
  if (point.traced_destination == no_id<EndpointId>)
    return {fmt::format("At load {} the traced host sent nothing while measuring.", point.offered)};
  Section hops{
      fmt::format("The traced packet at load {}, to {}", point.offered, describe(fabric, point.traced_destination)),
      {"hop"},
      Section::Form::list};
  for (const sim::Point::Hop& hop : point.trace) {
    hops.add({fmt::format("cycle {:.0f}: {} port {} on VL {}: {}", hop.cycle, describe(fabric, hop.at),
                          port_text(fabric.node(hop.at), hop.port), hop.lane, hop.reason)});
  }
  return hops;
}

Section classes_section(const Simulation& simulation) {
  Section table{"", {"class", "at load", "its part of accepted", "latency"}};
  for (const sim::Point& point : simulation.points) {
    for (const sim::Point::Class& each : point.classes) {
      table.add({printable(each.name), fmt::format("{:.4f}", point.offered), fmt::format("{:.4f}", each.accepted),
                 fmt::format("{:.2f}", each.latency_mean)});
    }
  }
  return table;
}

void note_shortness(const Simulation& simulation, Document& document) {
  if (!simulation.workload.then.empty() || !simulation.workload.failing.empty()) return;
  const auto too_short_for = [&](std::string_view what, const auto& lacks_it) {
    std::vector<std::string> loads;
    for (const sim::Point& point : simulation.points) {
      if (lacks_it(point)) loads.push_back(fmt::format("{:.4f}", point.offered));
    }
    if (loads.empty()) return;
    document.sections.push_back(
        {fmt::format("At {} the run is too short to tell {}: raise --cycles.", join(loads), what)});
    document.mood = std::max(document.mood, Mood::warn);
  };
  too_short_for("the state", [](const sim::Point& point) { return point.state == sim::State::unsettled; });
  too_short_for("the load that is sustained", [&](const sim::Point& point) {
    return !point.is_sustained && (!simulation.workload.loads.empty() || point.offered == 1);
  });
  too_short_for("the latency's interval", [](const sim::Point& point) {
    return point.state == sim::State::steady && !point.has_latency_interval && !point.completion;
  });
}

Section series_section(const sim::Point& point, bool changes_traffic) {
  Section table{.columns = {"cycle", "accepted", "latency", "detoured"}, .text_columns = 0};
  for (const sim::Point::Moment& moment : point.series) {
    table.add({fmt::format("{:.0f}", moment.cycle), fmt::format("{:.4f}", moment.accepted),
               fmt::format("{:.1f}", moment.latency_mean), fmt::format("{:.1f}%", 100 * moment.detoured)});
  }
  std::vector<std::string> events;
  events.reserve(point.events.size() + 2);
  for (const auto& [cycle, what] : point.events) events.push_back(fmt::format("{} at cycle {:.0f}", what, cycle));
  if (!events.empty()) events.push_back(counted(point.dropped, "packet is", "packets are") + " lost");
  if (changes_traffic)
    events.push_back(fmt::format("the traffic changes at cycle {}", point.warmup + point.cycles / 2));
  table.heading = fmt::format("At load {}, {}", point.offered, join(events, "; "));
  return table;
}

void add_facts(const Experiment& experiment, const Simulation& simulation, Document& document) {
  const sim::Network& network = experiment.scenario.network;
  const Workload& workload = simulation.workload;
  const bool physical = experiment.scenario.model.link_speeds;
  const std::vector<std::string> labels = routing_labels(experiment);
  auto& facts = document.facts = {
      {"fabric", fabric_counts(experiment.fabric)},
      {"shape", shape_summary(experiment.shape)},
      {"routing", fmt::format("{} on {}{}", experiment.routing_name, counted(network.lanes, "VL"),
                              labels.empty() ? "" : " (" + join(labels, "; ") + ")")},
      {"model",
       fmt::format("{}, {}packets of {}{}", experiment.model_name, workload.is_flow_level ? "as flows of " : "",
                   counted(static_cast<unsigned>(network.packet_flits), "flit"),
                   physical ? fmt::format(", a cycle is {:.3g} ns", network.cycle_nanoseconds) : "")},
      {"traffic", printable(fmt::format("{}{}, seed {}", workload.traffic,
                                        workload.then.empty() ? "" : ", then " + workload.then, workload.seed))},
  };
  if (simulation.points.size() > 1) {
    const std::optional<double> saturation = simulation.saturation();
    const std::optional<double> below = simulation.saturation_below();
    std::string result = saturation ? fmt::format("steady up to {:.4f}", *saturation) : "never steady";
    if (saturation)
      result += below ? fmt::format(", and not shown to be at {:.4f}", *below) : ", the highest load tried";
    facts.emplace_back("result", fmt::format("{}; throughput {:.4f}", result, simulation.throughput()));
  }
  if (const std::optional<sim::Ceiling>& ceiling = simulation.ceiling) {
    facts.emplace_back("ceiling",
                       fmt::format("no routing stays steady above {:.4f}, and some split of the flows carries {:.4f}",
                                   ceiling->upper, ceiling->lower));
  }
}

Section runs_section(const Experiment& experiment, const Simulation& simulation) {
  const sim::Scenario& scenario = experiment.scenario;
  Section table{.key = "points"};
  for (const sim::Point& point : simulation.points) {
    table.add({}).mood = point.deadlock.empty() ? Mood::plain : Mood::bad;
    const auto cell = [&](const char* heading, std::string text) {
      if (table.rows.size() == 1) table.columns.emplace_back(heading);
      table.rows.back().cells.push_back(std::move(text));
    };
    cell("state", std::string(to_string(point.state)));
    cell("offered", fmt::format("{:.4f}", point.offered));
    cell("accepted", fmt::format("{:.4f}", point.accepted));
    cell("+-", fmt::format("{:.4f}", point.accepted_margin));
    cell("latency", fmt::format("{}{:.2f}", point.drained ? "" : ">", point.latency_mean));
    cell("+-", point.has_latency_interval ? fmt::format("{:.2f}", point.latency_margin) : "?");
    cell("p50", fmt::format("{:.0f}", point.latency_p50));
    cell("p99", fmt::format("{:.0f}", point.latency_p99));
    cell("routers", fmt::format("{:.3f}", point.routers_mean));
    cell("fairness", fmt::format("{:.3f}", point.fairness));
    cell("busiest", fmt::format("{:.0f}%", 100 * std::min(1.0, point.peak_use)));
    if (scenario.model.link_speeds) {
      cell("ns", fmt::format("{:.0f}", point.latency_mean * scenario.network.cycle_nanoseconds));
      cell("Gb/s", fmt::format("{:.1f}", payload_gigabits(experiment, point)));
    }
    if (scenario.kind.adaptive) {
      cell("levels", fmt::format("{:.0f}/{:.0f}/{:.0f}%", 100 * point.level_shares[0], 100 * point.level_shares[1],
                                 100 * point.level_shares[2]));
      cell("balance", fmt::format("{:.2f}", point.global_balance.value_or(1)));
      cell("reordered", fmt::format("{:.1f}%", 100 * point.out_of_order.value_or(0)));
    }
    if (scenario.control.enabled()) cell("overhead", fmt::format("{:.2f}%", 100 * point.notification_overhead));
  }
  return table;
}

std::string simulation_headline(const Experiment& experiment, const Simulation& simulation, const sim::Point& shown) {
  if (!shown.deadlock.empty()) return fmt::format("DEADLOCK at load {:.3g}", shown.offered);
  if (!shown.jobs.empty()) return workload_headline(experiment, shown);
  const std::string& name = experiment.routing_name;
  const std::optional<double> steady = simulation.saturation();
  if (simulation.points.size() == 1)
    return fmt::format("{} carries {:.3f} of the hosts' link rate at an offered {:.3f}, and is {}", name,
                       shown.accepted, shown.offered, to_string(shown.state));
  if (!steady)
    return fmt::format("{} is steady at no load that was tried, and carries up to {:.3f} of the hosts' link rate", name,
                       simulation.throughput());
  if (!simulation.saturation_below())
    return fmt::format(
        "{} is steady at every load that was tried, up to {:.3f} of the hosts' link rate. Its limit was not reached",
        name, *steady);
  return fmt::format("{} is steady up to {:.3f} of the hosts' link rate, and {} at {:.3f}", name, *steady,
                     simulation.has_found_limit() ? "not" : "the run was too short to tell",
                     *simulation.saturation_below());
}

void add_outage(const Experiment& experiment, const Simulation& simulation, const sim::Point& point,
                Document& document) {
  const Fabric& fabric = experiment.fabric;
  const auto [at, port] = switch_port_named(fabric, simulation.workload.failing);
  const ChannelId cable = fabric.channel_at(at, port);
  Section dead{.heading = "The cable that dies", .columns = {"cable"}, .form = Section::Form::list, .has_faults = true};
  dead.add({describe(fabric, cable)}).marks = {mark_of(fabric, cable)};
  document.add(std::move(dead));
  if (!point.jobs.empty()) return;
  std::string outage = fmt::format("{} dies, and {} lost", printable(simulation.workload.failing),
                                   counted(point.dropped, "packet is", "packets are"));
  outage += point.events.size() < 2
                ? ". Its repair does not arrive within the run"
                : fmt::format(". Stage {} of its repair arrives {} later", point.events.size() - 1,
                              time_text(experiment, point.events.back().cycle - point.events.front().cycle));
  add_to_headline(document, "The cable " + outage);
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
  if (simulation.saturation() && simulation.has_found_limit())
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

std::string simulation_picture(const Experiment& experiment, const sim::Point& shown) {
  Overlay overlay{shown.jobs.empty() ? fmt::format("% in use at load {:.3g}", shown.offered) : "% of the time in use"};
  // A packet that straddles the window's end counts whole.
  for (ChannelId channel : experiment.fabric.channels.ids())
    overlay.values.add(100 * std::min(1.0, shown.channel_use(channel)));
  add_cycle(experiment.fabric, shown.deadlock, "The deadlock", overlay);
  if (experiment.checked) overlay.tables = &experiment.checked->routing.tables;
  return picture_html(experiment.fabric, experiment.shape, {overlay});
}

}  // namespace

std::string_view to_string(sim::State state) {
  return std::array{"steady", "saturated", "unsettled", "deadlocked"}.at(static_cast<std::size_t>(state));
}

std::vector<std::string> routing_labels(const Experiment& experiment) {
  std::vector<std::string> labels;
  if (!experiment.proven)
    labels.emplace_back(experiment.checked && experiment.checked->verdict.unknowns().empty() ? "has a credit loop"
                                                                                             : "UNPROVEN");
  if (experiment.scenario.kind.oracle) labels.emplace_back("oracle: it reads queues that no switch could know");
  if (experiment.scenario.kind.adaptive)
    labels.emplace_back(experiment.policy ? "simulated only: standard InfiniBand tables cannot hold it"
                                          : "with adaptive groups");
  for (std::string_view name : {"amlr", "d3r", "ecube", "updown", "flexible"}) {
    if (experiment.routing_name.starts_with(name)) labels.emplace_back("our reconstruction from the paper's abstract");
  }
  return labels;
}

Document document_of(const Experiment& experiment, const Simulation& simulation, bool every_link) {
  const Workload& workload = simulation.workload;
  const auto stuck = std::ranges::find(simulation.points, sim::State::deadlocked, &sim::Point::state);
  const bool passes = stuck == simulation.points.end();
  const sim::Point& shown = passes ? simulation.points.back() : *stuck;
  const bool is_good = experiment.proven && (shown.completion || simulation.saturation()) &&
                       (!experiment.checked || experiment.checked->verdict.standing() == Standing::proven);
  Document document{simulation_headline(experiment, simulation, shown),
                    !passes   ? Mood::bad
                    : is_good ? Mood::good
                              : Mood::warn,
                    passes, experiment.warnings};
  // A saturated run is a measurement, and neither good news nor bad.
  if (document.mood == Mood::good && simulation.saturation_below()) document.mood = Mood::plain;
  if (shown.completion && !workload.loads.empty())
    document.warnings.emplace_back("--load has no effect: a closed workload sends as fast as it can");
  add_facts(experiment, simulation, document);
  document.sections.push_back({.charts = simulation_charts(simulation, shown)});
  if (!workload.failing.empty()) add_outage(experiment, simulation, shown, document);
  if (!shown.jobs.empty()) add_workload(experiment, simulation, document);
  if (!shown.is_flow_level) document.add(runs_section(experiment, simulation));
  document.add(classes_section(simulation));
  note_shortness(simulation, document);
  for (const sim::Point& point : simulation.points) {
    document.add(cycle_section(
        experiment.fabric, point.deadlock,
        fmt::format("DEADLOCK at load {} by cycle {}. Each buffer is full of packets that wait for the next",
                    point.offered, grouped(point.total_cycles))));
    if (!workload.traced.empty()) document.sections.push_back(trace_section(experiment.fabric, point));
    if (!workload.then.empty() || !point.events.empty()) document.add(series_section(point, !workload.then.empty()));
  }
  return with_details(
      std::move(document), [&, every_link] { return simulation_json(experiment, simulation, every_link); },
      [&] { return simulation_picture(experiment, shown); });
}

}  // namespace weft
