#include "pipelines/whatif.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include <weft/analysis.hpp>
#include <weft/pipelines.hpp>
#include <weft/topology.hpp>

#include "pipelines/cutover.hpp"
#include "support/parallel.hpp"

namespace weft {
namespace {

std::uint64_t hosts_together(const Fabric& fabric) {
  const std::vector<std::uint64_t> hosts = hosts_per_piece(fabric);
  return *std::max_element(hosts.begin(), hosts.end());
}

// Nothing if no switch is left.
std::optional<Fabric> fabric_after(const WhatIf& base, const Failure& failure) {
  Cabling cabling = cabling_of(base.fabric);
  IdVector<NodeId, bool> dead(cabling.nodes.size());
  for (const SwitchPort& place : failure) {
    const NodeId node = base.fabric.switches[place.at].node;
    dead[node] = dead[node] || place.port == 0;
    const auto is_there = [&](const Plug& plug) { return plug.node == node && plug.port == place.port; };
    std::erase_if(cabling.cables,
                  [&](const Cable& cable) { return is_there(cable.ends[0]) || is_there(cable.ends[1]); });
  }
  if (static_cast<std::size_t>(std::count(dead.begin(), dead.end(), true)) == base.fabric.switches.size()) return {};
  remove_nodes(cabling, dead);
  Fabric fabric = build_fabric(std::move(cabling));
  fabric.spec = base.fabric.spec;
  return fabric;
}

CheckedRouting routing_after(const WhatIf& base, RouteRequest request, const Fabric& fabric) {
  request.traffic.lenient = true;
  CheckedRouting checked = reroute_as_planned(fabric, request, base.fabric, base.whole.routing);
  return base.whole.routing.groups.empty() ? checked : with_adaptive_groups(fabric, std::move(checked));
}

std::vector<EndpointId> cut_off_in(const Fabric& whole, const std::optional<Fabric>& damaged) {
  std::unordered_map<Guid, EndpointId> together;
  if (damaged) {
    together = endpoints_by_guid(*damaged);
    for (EndpointId host : hosts_apart(*damaged)) together.erase(damaged->endpoints[host].address.port_guid);
  }
  for (EndpointId host : hosts_apart(whole)) together.emplace(whole.endpoints[host].address.port_guid, host);
  std::vector<EndpointId> hosts = whole.hosts().to_vector();
  std::erase_if(hosts, [&](EndpointId host) { return together.contains(whole.endpoints[host].address.port_guid); });
  return hosts;
}

Consequence consequence_of(const WhatIf& base, double bandwidth, const RouteRequest& request, const Failure& failure) {
  Consequence result{failure, hosts_together(base.fabric), {}, 1};
  const std::optional<Fabric> fabric = fabric_after(base, failure);
  result.cut_off = cut_off_in(base.fabric, fabric);
  if (!fabric) {
    // With no switch left, nothing can loop.
    result.passes = result.transition_safe = true;
    return result;
  }
  result.hosts_cut_off -= hosts_together(*fabric);
  try {
    const CheckedRouting checked = routing_after(base, request, *fabric);
    result.change = checked.change.value_or(Change{});
    const double kept = bandwidth == 0 ? 1 : permutation_bandwidth(*fabric, checked.routing.tables) / bandwidth;
    result.harm = 1 - kept;
    result.bandwidth_lost = base.fabric.host_count == 0 ? 0 : 1 - kept * fabric->host_count / base.fabric.host_count;
    result.max_load = checked.verdict.loads.max_load;
    result.passes = checked.verdict.fit_to_install();
    result.knowledge = checked.verdict.knowledge;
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

RouteRequest request_to_keep(const Fabric& fabric, const Routing& routing, RouteRequest request) {
  if (request.engine == "auto" && !routing.backbone.empty() && !lanes_by_turn(fabric, routing.lanes))
    request.engine = routing.engine;
  for (const auto& [guid, port] : routing.provenance.drained)
    request.drain.push_back(fmt::format("{}:{}", guid_text(guid), port));
  return request;
}

Assessment assess_failure(const WhatIf& base, const RouteRequest& request, const Failure& failure) {
  std::optional<Fabric> fabric = fabric_after(base, failure);
  if (!fabric) throw Refusal("no switch is left to route");
  CheckedRouting checked = routing_after(base, request, *fabric);
  return assess(std::move(*fabric), std::move(checked));
}

WhatIf try_failures(Fabric fabric, CheckedRouting whole, const RouteRequest& request,
                    const std::vector<Failure>& failures,
                    const std::function<void(std::size_t, std::size_t)>& progress) {
  const Verdict given = whole.verdict;
  const bool is_given = !whole.routing.tables.empty();
  if (whole.routing.backbone.empty()) whole = route_and_check(fabric, request);
  WhatIf result{std::move(fabric), std::move(whole), std::vector<Consequence>(failures.size())};
  result.of_source = is_given ? given : result.whole.verdict;
  const double bandwidth = permutation_bandwidth(result.fabric, result.whole.routing.tables);
  std::mutex counting;
  std::size_t done = 0;
  parallel_for(failures.size(), [&](std::size_t i) {
    result.worst_first[i] = consequence_of(result, bandwidth, request, failures[i]);
    const std::scoped_lock lock(counting);
    progress(++done, failures.size());
  });
  const auto harm = [](const Consequence& each) {
    return std::tuple(!each.passes, each.harm, each.hosts_cut_off, each.change.entries_changed);
  };
  std::stable_sort(result.worst_first.begin(), result.worst_first.end(),
                   [&](const Consequence& a, const Consequence& b) { return harm(a) > harm(b); });
  return result;
}

}  // namespace weft
