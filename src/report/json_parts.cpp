// The pieces that the JSON reports share. Only their source files include this, since the JSON library compiles slowly.

#include "report/json_parts.hpp"

#include <fmt/core.h>

#include "report/details.hpp"

namespace weft {

std::string json_text(const Json& value) { return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

std::string to_json(const Document& document) {
  Json json = document.details->json();
  json.update({{"headline", document.headline}, {"warnings", each_once(document.warnings)}});
  return json_text(json);
}

std::string fabric_counts_json(const Fabric& fabric) { return json_text(counts_json(fabric)); }

Json counts_json(const Fabric& fabric) {
  return {{"switches", fabric.switches.size()},
          {"hosts", whole_hosts(fabric)},
          {"aggregation_nodes", fabric.aggregation_node_count},
          {"routers", fabric.router_count},
          {"links", fabric.link_count()},
          {"lids", fabric.owner.size()},
          {"pieces", fabric.piece_count / fabric.plane_count},
          {"planes", fabric.plane_count}};
}

Json switch_json(const Fabric& fabric, SwitchId id) {
  return {{"name", fabric.node(id).name}, {"guid", guid_text(fabric.node(id).guid)}};
}

Json endpoint_json(const Fabric& fabric, EndpointId id) {
  const Endpoint& end = fabric.endpoints[id];
  return {{"name", fabric.nodes[end.node].name}, {"guid", guid_text(end.address.port_guid)}, {"lid", end.address.lid}};
}

Json endpoints_json(const Fabric& fabric, const std::vector<EndpointId>& ids) {
  Json list = Json::array();
  for (EndpointId id : ids) list.push_back(endpoint_json(fabric, id));
  return list;
}

Json pairs_json(const Fabric& fabric, EndpointId destination, const std::vector<EndpointId>& sources) {
  std::vector<Lid> lids;
  lids.reserve(sources.size());
  for (EndpointId source : sources) lids.push_back(fabric.endpoints[source].address.lid);
  return {{"destination", endpoint_json(fabric, destination)}, {"source_lids", lids}};
}

Json channel_json(const Fabric& fabric, ChannelId id) {
  const Channel& channel = fabric.channels[id];
  Json json{{"switch", switch_json(fabric, channel.from)},
            {"port", channel.from_port},
            {"to_switch", switch_json(fabric, channel.to)},
            {"to_port", channel.to_port}};
  for (const auto& [key, label] : {std::pair("label", fabric.node(channel.from).label(channel.from_port)),
                                   {"to_label", fabric.node(channel.to).label(channel.to_port)}}) {
    if (!label.empty()) json[key] = label;
  }
  return json;
}

Json loop_json(const Fabric& fabric, const CreditLoop& loop) {
  Json steps;
  for (const LoopStep& step : loop) {
    Json entry = channel_json(fabric, step.channel);
    entry["vl"] = step.vl;
    entry["sl"] = step.sl;
    if (step.mlid != 0) {
      entry["mlid"] = step.mlid;
    } else {
      entry["source"] = endpoint_json(fabric, step.source);
      entry["destination"] = endpoint_json(fabric, fabric.owner[step.target]);
      entry["destination"]["lid"] = fabric.lid(step.target);
    }
    steps.push_back(std::move(entry));
  }
  return steps;
}

Json standing_json(Standing standing, const Knowledge& knowledge) {
  return {{"verdict", to_string(standing)},
          {"assumptions", knowledge.texts(Certainty::assumed)},
          {"cannot_judge", knowledge.texts(Certainty::unknown)}};
}

Json verdict_json(const Verdict& verdict, const Loads& loads) {
  const Reachability& reach = verdict.reach;
  Json json{{"passes", verdict.passes()}};
  json.update(standing_json(verdict.standing(), verdict.knowledge));
  json.update({{"vls", verdict.vls},
               {"sls", verdict.sls},
               {"host_pairs", reach.host_pairs},
               {"unreachable_pairs", reach.unreachable_pairs()},
               {"disconnected_pairs", reach.disconnected_pairs},
               {"lost_pairs", reach.lost_pairs},
               {"forwarding_loop_pairs", reach.forwarding_loop_pairs},
               {"lost_other_pairs", reach.lost_other_pairs},
               {"deadlock_free", verdict.deadlock_free()},
               {"reply_safe", verdict.reply_safe()},
               {"sl0_safe", verdict.sl0_safe()},
               {"mixed_sl_safe", verdict.mixed_sl_safe()},
               {"deadlock_free_all_lids", verdict.deadlock_free_all_lids()},
               {"multicast", to_string(verdict.multicast)},
               {"max_load", loads.max_load},
               {"load_bound", loads.load_bound},
               {"stretch", loads.stretch},
               {"max_hops", loads.max_hops}});
  return json;
}

Json cycle_json(const Fabric& fabric, const std::vector<TracedHop>& cycle) {
  Json steps;
  for (const TracedHop& hop : cycle) {
    steps.push_back(channel_json(fabric, hop.channel));
    steps.back()["vl"] = hop.vl;
  }
  return steps;
}

Json cost_json(const PlanCost& cost) {
  return {{"stages", cost.stages.size()},
          {"pause_seconds", cost.pause},
          {"seconds", cost.seconds()},
          {"multicast_cut_seconds", cost.seconds_of(&PlanCost::OfStage::cuts_multicast)},
          {"management_cut_seconds", cost.seconds_of(&PlanCost::OfStage::cuts_management)},
          {"max_load", cost.max_load()}};
}

Json change_json(const Change& change) {
  return {{"entries", change.entries},
          {"entries_changed", change.entries_changed},
          {"switches_changed", change.switches_changed},
          {"sl_changes", change.sl_changes},
          {"sl2vl_changed", change.lanes_changed},
          {"moved_lids", change.moved_lids},
          {"transition_covers_multicast", change.multicast_known}};
}

Json job_json(const JobLoad& job) {
  return {{"pattern", collective_names().at(static_cast<std::size_t>(job.pattern))},
          {"ports", job.ports},
          {"flows", job.flows},
          {"lost_flows", job.lost_flows},
          {"speed", job.speed},
          {"cause", std::array{"none", "no_route", "missing_adapter", "slow_adapter", "slow_cable", "shared_link"}.at(
                        static_cast<std::size_t>(job.cause))},
          {"bandwidth", job.mean_bandwidth},
          {"slowest_flow", job.slowest_flow},
          {"gbps", job.gigabits > 0 ? Json(job.gigabits) : Json()},
          {"shared_link_count", job.shared.size()}};
}

Json job_speeds_json(const std::optional<JobSpeeds>& jobs) {
  if (!jobs) return {};
  const auto by_name = [](std::span<const double> values) {
    return Json{{"ring", values[0]}, {"shift", values[1]}, {"butterfly", values[2]}};
  };
  Json json = by_name(jobs->speed);
  json.update({{"all_to_all", jobs->speed.back()},
               {"scattered", {{"ring", jobs->scattered_ring}, {"all_to_all", jobs->scattered_all_to_all}}},
               {"limit", by_name(jobs->limit)},
               {"servers", jobs->servers},
               {"rails", jobs->rails}});
  return json;
}

}  // namespace weft
