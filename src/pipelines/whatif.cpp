#include "pipelines/whatif.hpp"

#include <algorithm>
#include <mutex>

#include <weft/analysis.hpp>
#include <weft/pipelines.hpp>
#include <weft/topology.hpp>

#include "support/parallel.hpp"

namespace weft {
namespace {

std::uint64_t hosts_together(const Fabric& fabric) {
  const std::vector<std::uint64_t> hosts = hosts_per_piece(fabric);
  return *std::max_element(hosts.begin(), hosts.end());
}

double total_bandwidth(const Fabric& fabric, const Routing& routing) {
  return fabric.host_count * permutation_bandwidth(fabric, routing.tables);
}

Consequence consequence_of(const WhatIf& base, double bandwidth, const RouteRequest& request, const Failure& failure) {
  Cabling cabling = cabling_of(base.fabric);
  IdVector<NodeId, bool> dead(cabling.nodes.size());
  for (const SwitchPort& place : failure) {
    const NodeId node = base.fabric.switches[place.at].node;
    dead[node] = dead[node] || place.port == 0;
    const auto is_there = [&](const Plug& plug) { return plug.node == node && plug.port == place.port; };
    std::erase_if(cabling.cables,
                  [&](const Cable& cable) { return is_there(cable.ends[0]) || is_there(cable.ends[1]); });
  }
  Consequence result{failure, hosts_together(base.fabric), {}, 1};
  if (static_cast<std::size_t>(std::count(dead.begin(), dead.end(), true)) == base.fabric.switches.size()) {
    // With no switch left, nothing can loop.
    result.passes = result.transition_safe = true;
    return result;
  }
  remove_nodes(cabling, dead);
  Fabric fabric = build_fabric(std::move(cabling));
  fabric.spec = base.fabric.spec;
  result.hosts_cut_off -= hosts_together(fabric);
  try {
    RouteRequest lenient = request;
    lenient.traffic.lenient = true;
    const CheckedRouting checked = reroute(fabric, lenient, base.fabric, base.whole.routing);
    result.change = checked.change.value();
    result.bandwidth_lost = bandwidth == 0 ? 0 : 1 - total_bandwidth(fabric, checked.routing) / bandwidth;
    result.max_load = checked.verdict.loads.max_load;
    result.passes = checked.verdict.passes();
    result.transition_safe = checked.verdict.transition_safe();
  } catch (const Refusal& refusal) {
    result.refusal = refusal.what();
  }
  return result;
}

}  // namespace

std::vector<Failure> each_link(const Fabric& fabric) {
  std::vector<Failure> failures;
  for (ChannelId id : fabric.channels.ids()) {
    if (id < fabric.channels[id].reverse)
      failures.push_back({{fabric.channels[id].from, fabric.channels[id].from_port}});
  }
  return failures;
}

std::vector<Failure> each_switch(const Fabric& fabric) {
  std::vector<Failure> failures;
  for (SwitchId at : fabric.switches.ids()) failures.push_back({{at, 0}});
  return failures;
}

WhatIf try_failures(Fabric fabric, CheckedRouting whole, const RouteRequest& request,
                    const std::vector<Failure>& failures,
                    const std::function<void(std::size_t, std::size_t)>& progress) {
  WhatIf result{std::move(fabric), std::move(whole), std::vector<Consequence>(failures.size())};
  const double bandwidth = total_bandwidth(result.fabric, result.whole.routing);
  std::mutex counting;
  std::size_t done = 0;
  parallel_queue(failures.size(), [&](std::size_t i) {
    result.worst_first[i] = consequence_of(result, bandwidth, request, failures[i]);
    const std::lock_guard lock(counting);
    progress(++done, failures.size());
  });
  const auto harm = [](const Consequence& each) {
    return std::tuple(!each.passes, each.hosts_cut_off, each.bandwidth_lost, each.change.entries_changed);
  };
  std::stable_sort(result.worst_first.begin(), result.worst_first.end(),
                   [&](const Consequence& a, const Consequence& b) { return harm(a) > harm(b); });
  return result;
}

}  // namespace weft
