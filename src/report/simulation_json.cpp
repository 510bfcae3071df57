#include "report/simulation_json.hpp"

#include <algorithm>

#include "report/workload_report.hpp"

namespace weft {
namespace {

Json or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

Json link_use_json(const Fabric& fabric, const sim::Point& point, bool every_link) {
  std::vector<ChannelId> channels = fabric.channels.ids().to_vector();
  const auto listed =
      static_cast<std::ptrdiff_t>(every_link ? channels.size() : std::min<std::size_t>(channels.size(), 10));
  std::partial_sort(channels.begin(), channels.begin() + listed, channels.end(), [&](ChannelId a, ChannelId b) {
    return std::pair(-point.channel_use(a), a) < std::pair(-point.channel_use(b), b);
  });
  Json links = Json::array();
  for (ChannelId channel : std::span(channels.begin(), channels.begin() + listed)) {
    Json link = channel_json(fabric, channel);
    link["use"] = point.channel_use(channel);
    for (unsigned lane = 0; lane < point.lanes; ++lane)
      link["vl_use"].push_back(point.use[std::size_t{raw(channel)} * point.lanes + lane]);
    links.push_back(std::move(link));
  }
  return links;
}

Json point_json(const Experiment& experiment, const sim::Point& point, bool every_link) {
  const Fabric& fabric = experiment.fabric;
  Json json = figures_json(experiment, point);
  if (!point.jobs.empty()) add_workload_json(experiment, point, json);
  json["vl_use"] = point.lane_use;
  json["links"] = link_use_json(fabric, point, every_link);
  json["series"] = Json::array();
  for (const sim::Point::Moment& moment : point.series) {
    json["series"].push_back({{"cycle", moment.cycle},
                              {"accepted", moment.accepted},
                              {"latency_mean", moment.latency_mean},
                              {"detoured", moment.detoured}});
  }
  json["deadlock"] = cycle_json(fabric, point.deadlock);
  for (const sim::Point::Hop& hop : point.trace) {
    json["trace"].push_back({{"cycle", hop.cycle},
                             {"switch", switch_json(fabric, hop.at)},
                             {"port", hop.port},
                             {"vl", hop.lane},
                             {"reason", hop.reason}});
  }
  return json;
}

}  // namespace

Json parameters_json(const Testbed& testbed) {
  Json json;
  for (const auto& [key, value] : sim::parameter_values(testbed.model, testbed.fabric)) {
    if (key == "link") {
      json[key].push_back(value);
    } else {
      json[key] = value;
    }
  }
  return json;
}

Json ceiling_json(std::optional<sim::Ceiling> ceiling) {
  return {{"ceiling", ceiling ? Json(ceiling->upper) : Json()},
          {"ceiling_error", ceiling ? Json(1 - ceiling->lower / ceiling->upper) : Json()}};
}

Json saturation_json(const Simulation& simulation) {
  return {{"saturation", or_null(simulation.saturation())},
          {"saturation_below", or_null(simulation.saturation_below())}};
}

Json figures_json(const Experiment& experiment, const sim::Point& point) {
  const auto physical = [&](std::optional<double> value, double scale) {
    return value && experiment.scenario.model.link_speeds ? Json(*value * scale) : Json();
  };
  const double cycle = experiment.scenario.network.cycle_nanoseconds;
  Json json{{"offered", point.offered},
            {"accepted", point.accepted},
            {"accepted_ci95", point.accepted_margin},
            {"state", to_string(point.state)},
            {"latency_mean", point.latency_mean},
            {"latency_ci95", point.has_latency_interval ? Json(point.latency_margin) : Json()},
            {"latency_p50", point.latency_p50},
            {"latency_p99", point.latency_p99},
            {"drained", point.drained},
            {"routers_mean", point.routers_mean},
            {"flit_hops", point.flit_hops},
            {"latency_mean_ns", physical(point.latency_mean, cycle)},
            {"latency_p99_ns", physical(point.latency_p99, cycle)},
            {"accepted_gbps", physical(payload_gigabits(experiment, point), 1)},
            {"completion_cycles", or_null(point.completion)},
            {"completion_ns", physical(point.completion, cycle)},
            {"fairness", point.fairness},
            {"slowest_source", point.slowest_source},
            {"busiest_link_use", point.peak_use},
            {"global_balance", or_null(point.global_balance)},
            {"level1_share", point.level_shares[0]},
            {"level2_share", point.level_shares[1]},
            {"level3_share", point.level_shares[2] + point.level_shares[3]},
            {"out_of_order", or_null(point.out_of_order)},
            {"marked", point.marked},
            {"notification_overhead", point.notification_overhead},
            {"sustained", point.is_sustained},
            {"warmup", point.warmup},
            {"cycles", point.cycles},
            {"total_cycles", point.total_cycles},
            {"packets", point.packets},
            {"injected", point.injected},
            {"delivered", point.delivered},
            {"in_flight", point.in_flight},
            {"dropped", point.dropped}};
  if (!point.jobs.empty()) {
    json.update({{"fidelity", point.is_flow_level ? "flow" : "packet"},
                 {"resent", point.resent},
                 {"jobs", jobs_json(experiment, point)}});
  }
  for (const char* key :
       {"latency_mean", "latency_p50", "latency_p99", "latency_mean_ns", "latency_p99_ns", "routers_mean"}) {
    if (point.is_flow_level) json[key] = nullptr;
  }
  for (const sim::Point::Event& event : point.events)
    json["events"].push_back({{"cycle", event.cycle}, {"what", event.what}});
  for (const sim::Point::Class& each : point.classes)
    json["classes"].push_back({{"name", each.name}, {"accepted", each.accepted}, {"latency_mean", each.latency_mean}});
  return json;
}

Json simulation_json(const Experiment& experiment, const Simulation& simulation, bool every_link) {
  Json json = counts_json(experiment.fabric);
  json.update({{"routing", experiment.routing_name},
               {"vls", experiment.scenario.network.lanes},
               {"proven", experiment.proven},
               {"oracle", experiment.scenario.kind.oracle},
               {"labels", routing_labels(experiment)},
               {"model", experiment.model_name},
               {"packet_flits", experiment.scenario.network.packet_flits},
               {"traffic", simulation.workload.traffic},
               {"seed", simulation.workload.seed},
               {"shape", shape_summary(experiment.shape)},
               {"throughput", simulation.throughput()},
               {"warnings", experiment.warnings},
               {"parameters", parameters_json(experiment)}});
  if (experiment.checked) {
    const Verdict& verdict = experiment.checked->verdict;
    json.update(standing_json(verdict.standing(), verdict.knowledge));
    json["max_load"] = loads_of(experiment.fabric, experiment.checked->routing).max_load;
  }
  json.update(saturation_json(simulation));
  json.update(ceiling_json(simulation.ceiling));
  for (const sim::Point& point : simulation.points) json["points"].push_back(point_json(experiment, point, every_link));
  return json;
}

std::string simulation_csv(const Experiment& experiment, const Simulation& simulation) {
  Json rows;
  for (const sim::Point& point : simulation.points) {
    rows.push_back({{"routing", experiment.routing_name},
                    {"proven", experiment.proven},
                    {"traffic", simulation.workload.traffic},
                    {"seed", simulation.workload.seed}});
    rows.back().update(figures_json(experiment, point));
    rows.back().update(ceiling_json(simulation.ceiling));
  }
  return csv_text(rows);
}

}  // namespace weft
