#include <fmt/format.h>

#include "report/fabric_report.hpp"
#include "report/text/phrases.hpp"
#include "report/text/simulation_report.hpp"

namespace weft {
namespace {

std::string deadlock_text(const Fabric& fabric, const sim::Point& point) {
  if (point.deadlock.empty()) return "";
  return fmt::format("\nDEADLOCK at load {} by cycle {}. Each buffer is full of packets that wait for the next:\n{}",
                     point.offered, grouped(point.total_cycles), cycle_lines(fabric, point.deadlock));
}

std::string trace_text(const Fabric& fabric, const sim::Point& point) {
  if (point.traced_destination == no_id<EndpointId>)
    return fmt::format("\nAt load {} the traced host sent nothing while measuring.\n", point.offered);
  std::string text = fmt::format("\nThe traced packet at load {}, to {}:\n", point.offered,
                                 describe(fabric, point.traced_destination));
  for (const sim::Point::Hop& hop : point.trace) {
    text += fmt::format("  cycle {:.0f}: {} port {} on VL {}: {}\n", hop.cycle, describe(fabric, hop.at),
                        port_text(fabric.node(hop.at), hop.port), hop.lane, hop.reason);
  }
  return text;
}

std::string classes_text(const Simulation& simulation) {
  Table table{{{"class", "at load", "its part of accepted", "latency"}}};
  for (const sim::Point& point : simulation.points) {
    for (const sim::Point::Class& each : point.classes) {
      table.rows.push_back({printable(each.name), fmt::format("{:.4f}", point.offered),
                            fmt::format("{:.4f}", each.accepted), fmt::format("{:.2f}", each.latency_mean)});
    }
  }
  return table.rows.size() == 1 ? "" : '\n' + aligned_table(table);
}

std::string shortness_text(const Simulation& simulation) {
  if (!simulation.workload.then.empty() || !simulation.workload.failing.empty()) return "";
  const auto too_short_for = [&](std::string_view what, const auto& lacks_it) {
    std::vector<std::string> loads;
    for (const sim::Point& point : simulation.points) {
      if (lacks_it(point)) loads.push_back(fmt::format("{:.4f}", point.offered));
    }
    return loads.empty() ? ""
                         : fmt::format("\nAt {} the run is too short to tell {}: raise --cycles.\n", join(loads), what);
  };
  return too_short_for("the state", [](const sim::Point& point) { return point.state == sim::State::unsettled; }) +
         too_short_for("the latency's interval", [](const sim::Point& point) {
           return point.state == sim::State::steady && !point.has_latency_interval && !point.completion;
         });
}

std::string series_text(const sim::Point& point, bool changes_traffic) {
  Table table{{{"cycle", "accepted", "latency", "detoured"}}, 0};
  for (const sim::Point::Moment& moment : point.series) {
    table.rows.push_back({fmt::format("{:.0f}", moment.cycle), fmt::format("{:.4f}", moment.accepted),
                          fmt::format("{:.1f}", moment.latency_mean), fmt::format("{:.1f}%", 100 * moment.detoured)});
  }
  std::vector<std::string> events;
  events.reserve(point.events.size() + 2);
  for (const auto& [cycle, what] : point.events) events.push_back(fmt::format("{} at cycle {:.0f}", what, cycle));
  if (!events.empty()) events.push_back(counted(point.dropped, "packet is", "packets are") + " lost");
  if (changes_traffic)
    events.push_back(fmt::format("the traffic changes at cycle {}", point.warmup + point.cycles / 2));
  return fmt::format("\nAt load {}, {}:\n{}", point.offered, join(events, "; "), aligned_table(table));
}

std::string jobs_text(const sim::Point& point) {
  Table table{{{"job", "ranks", "cycles", "alone", "slowdown"}}};
  const auto cycles = [](std::optional<double> value) { return value ? fmt::format("{:.0f}", *value) : "unfinished"; };
  for (const sim::Point::Job& job : point.jobs) {
    table.rows.push_back({printable(job.name), grouped(job.ranks), cycles(job.completion), cycles(job.alone),
                          job.slowdown() ? fmt::format("{:.3f}", *job.slowdown()) : "-"});
  }
  return point.jobs.size() < 2 ? "" : '\n' + aligned_table(table);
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

Facts simulation_facts(const Experiment& experiment, const Simulation& simulation, bool with_limits) {
  const sim::Network& network = experiment.scenario.network;
  const Workload& workload = simulation.workload;
  const bool physical = experiment.scenario.model.link_speeds;
  const std::vector<std::string> labels = routing_labels(experiment);
  Facts facts{
      {"fabric", fabric_counts(experiment.fabric)},
      {"routing", fmt::format("{} on {}{}", experiment.routing_name, counted(network.lanes, "VL"),
                              labels.empty() ? "" : " (" + join(labels, "; ") + ")")},
      {"model", fmt::format("{}, packets of {}{}", experiment.model_name,
                            counted(static_cast<unsigned>(network.packet_flits), "flit"),
                            physical ? fmt::format(", a cycle is {:.3g} ns", network.cycle_nanoseconds) : "")},
      {"traffic", printable(fmt::format("{}{}, seed {}", workload.traffic,
                                        workload.then.empty() ? "" : ", then " + workload.then, workload.seed))},
  };
  if (with_limits) facts.emplace(facts.begin() + 1, "shape", shape_summary(experiment.shape));
  if (const std::optional<double> cycles = simulation.points.front().completion) {
    facts.emplace_back(
        "completion",
        fmt::format("{:.0f} cycles{}", *cycles,
                    physical ? fmt::format(", {:.2f} us", *cycles * network.cycle_nanoseconds / 1000) : ""));
  } else if (simulation.points.size() > 1) {
    const std::optional<double> saturation = simulation.saturation();
    const std::optional<double> below = simulation.saturation_below();
    std::string result = saturation ? fmt::format("steady up to {:.4f}", *saturation) : "never steady";
    if (saturation && with_limits)
      result += below ? fmt::format(", and not shown to be at {:.4f}", *below) : ", the highest load tried";
    facts.emplace_back("result", fmt::format("{}; throughput {:.4f}", result, simulation.throughput()));
  }
  if (const std::optional<sim::Ceiling>& ceiling = simulation.ceiling; ceiling && with_limits) {
    facts.emplace_back("ceiling",
                       fmt::format("no routing stays steady above {:.4f}, and some split of the flows carries {:.4f}",
                                   ceiling->upper, ceiling->lower));
  }
  return facts;
}

Table simulation_table(const Experiment& experiment, const Simulation& simulation) {
  const sim::Scenario& scenario = experiment.scenario;
  Table table{{{}}};
  for (const sim::Point& point : simulation.points) {
    table.rows.emplace_back();
    const auto cell = [&](const char* heading, std::string text) {
      if (table.rows.size() == 2) table.rows.front().emplace_back(heading);
      table.rows.back().push_back(std::move(text));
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

std::string simulation_text(const Experiment& experiment, const Simulation& simulation) {
  return simulation_text(experiment, simulation, false);
}

std::string simulation_text(const Experiment& experiment, const Simulation& simulation, bool with_limits) {
  std::string text = aligned_facts(simulation_facts(experiment, simulation, with_limits)) + '\n' +
                     aligned_table(simulation_table(experiment, simulation)) + classes_text(simulation) +
                     shortness_text(simulation);
  for (const sim::Point& point : simulation.points) {
    text += deadlock_text(experiment.fabric, point);
    if (!simulation.workload.traced.empty()) text += trace_text(experiment.fabric, point);
    if (!simulation.workload.then.empty() || !point.events.empty())
      text += series_text(point, !simulation.workload.then.empty());
    text += jobs_text(point);
  }
  return text;
}

}  // namespace weft
