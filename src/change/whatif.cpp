#include <algorithm>
#include <mutex>

#include <weft/change.hpp>

#include <weft/threads.hpp>
#include "fabric/names.hpp"

namespace weft {
namespace {

std::uint64_t hosts_together(const Fabric& fabric) {
  const std::vector<std::uint64_t> hosts = hosts_per_piece(fabric);
  return *std::max_element(hosts.begin(), hosts.end());
}

bool leaves_a_switch(const Fabric& fabric, const Failure& failure) {
  IdVector<SwitchId, bool> is_dead(fabric.switches.size());
  for (const auto& [at, port] : failure) is_dead[at] = is_dead[at] || port == 0;
  return std::count(is_dead.begin(), is_dead.end(), false) > 0;
}

Next repair_of(const WhatIf& base, const Fabric& fabric) {
  return next(Held{base.whole.fabric, base.whole.checked.routing}, fabric, base.site);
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

Consequence consequence_of(const WhatIf& base, const Failure& failure) {
  const double bandwidth = base.whole.permutation_bandwidth;
  const Fabric& whole = base.whole.fabric;
  Consequence result{failure, hosts_together(whole), {}, 1};
  const std::optional<Fabric> fabric =
      leaves_a_switch(whole, failure) ? std::optional(fabric_without(whole, failure)) : std::nullopt;
  result.cut_off = cut_off_in(whole, fabric);
  if (!fabric) {
    // With no switch left, nothing can loop.
    result.passes = result.transition_safe = true;
    return result;
  }
  result.hosts_cut_off -= hosts_together(*fabric);
  try {
    const Next repair = repair_of(base, *fabric);
    const CheckedRouting& checked = repair.goal;
    if (repair.plan) {
      result.cost = cost_of(repair.plan->stages);
      result.dropped_pairs = repair.plan->verdict.dropped_pairs();
    }
    result.change = checked.change.value_or(Change{});
    const double kept = bandwidth == 0 ? 1 : permutation_bandwidth(*fabric, checked.routing.tables) / bandwidth;
    result.harm = 1 - kept;
    result.bandwidth_lost = whole.host_count == 0 ? 0 : 1 - kept * fabric->host_count / whole.host_count;
    result.max_load = loads_of(*fabric, checked.routing).max_load;
    result.passes = checked.verdict.fit_to_install();
    result.knowledge = checked.verdict.knowledge;
    result.transition_safe = checked.verdict.transition_safe();
  } catch (const Refusal& refusal) {
    result.refusal = refusal.what();
  }
  return result;
}

std::vector<Failure> failures_in(const Fabric& fabric, const WhatIfRequest& request) {
  std::vector<Failure> failures(request.failing.empty() ? 0 : 1);
  for (const std::string& name : request.failing) {
    for (SwitchPort place : switch_ports_named(fabric, name)) failures[0].push_back(place);
  }
  const bool each_link = request.each_link || (request.failing.empty() && !request.each_switch);
  for (ChannelId id : each_link ? fabric.channels.ids() : IdRange<ChannelId>{}) {
    if (id < fabric.channels[id].reverse) failures.push_back({{fabric.channels[id].from, fabric.exit_ports[id]}});
  }
  for (SwitchId at : request.each_switch ? fabric.switches.ids() : IdRange<SwitchId>{}) failures.push_back({{at, 0}});
  return failures;
}

WhatIf starting_point(SavedRouting source, const WhatIfRequest& request) {
  auto& [fabric, given] = source;
  RouteRequest route = request.route;
  const bool is_given = !given.tables.empty();
  if (is_given && !request.has_vls)
    route.options.vls = given.lanes.is_single_lane() ? 1 : std::max(route.options.vls, given.lanes.vl_span());
  Site site = site_to_keep(fabric, given, route);
  if (request.has_engine) site.request.engine = route.engine;
  if (!given.backbone.empty()) {
    const Assessment whole = assess_saved(std::move(source));
    return {whole, whole.checked.verdict, whole.loads, site};
  }
  if (is_given)
    fabric.warnings.emplace_back(
        "this routing is not Weft's, and its own engine's repairs are unknown. All figures compare Weft's routing of "
        "the whole fabric "
        "with its repairs");
  site.adds_groups = false;
  site.needs_plan = true;
  const Assessment whole = assess(fabric, route_and_check(fabric, route));
  return {whole, is_given ? check(fabric, given) : whole.checked.verdict,
          is_given ? loads_of(fabric, given) : whole.loads, site};
}

}  // namespace

Fabric fabric_without(const Fabric& fabric, const Failure& failure) {
  if (!leaves_a_switch(fabric, failure)) throw Refusal("no switch is left to route");
  Cabling cabling = cabling_of(fabric);
  IdVector<NodeId, bool> dead(cabling.nodes.size());
  for (const SwitchPort& place : failure) {
    const NodeId node = fabric.switches[place.at].node;
    dead[node] = dead[node] || place.port == 0;
    const auto is_there = [&](const Plug& plug) { return plug.node == node && plug.port == place.port; };
    std::erase_if(cabling.cables,
                  [&](const Cable& cable) { return is_there(cable.ends[0]) || is_there(cable.ends[1]); });
  }
  remove_nodes(cabling, dead);
  Fabric left = build_fabric(std::move(cabling));
  left.spec = fabric.spec;
  return left;
}

Assessment after_the_worst(const WhatIf& whatif) {
  if (whatif.worst_first.empty()) throw Refusal("no failure was tried");
  Fabric fabric = fabric_without(whatif.whole.fabric, whatif.worst_first.front().failure);
  CheckedRouting checked = repair_of(whatif, fabric).goal;
  return assess(std::move(fabric), std::move(checked));
}

WhatIf try_failures(SavedRouting source, const WhatIfRequest& request, const Progress& progress) {
  const std::vector<Failure> failures = failures_in(source.fabric, request);
  WhatIf result = starting_point(std::move(source), request);
  result.worst_first.resize(failures.size());
  std::mutex counting;
  std::size_t done = 0;
  parallel_for(failures.size(), [&](std::size_t i) {
    result.worst_first[i] = consequence_of(result, failures[i]);
    const std::scoped_lock lock(counting);
    if (progress) progress(++done, failures.size());
  });
  const auto harm = [](const Consequence& each) {
    return std::tuple(!each.passes, each.harm, each.hosts_cut_off, each.change.entries_changed);
  };
  std::stable_sort(result.worst_first.begin(), result.worst_first.end(),
                   [&](const Consequence& a, const Consequence& b) { return harm(a) > harm(b); });
  return result;
}

}  // namespace weft
