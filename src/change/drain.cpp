// Draining routes on the fabric without the drained cables, and restates the result for the whole one. A drained switch
// keeps one cable, for management. It is then a dead end, so no route between hosts passes it.

#include "change/change.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "fabric/names.hpp"

namespace weft {
namespace {

using ChannelSet = IdVector<ChannelId, bool>;

class JoinedSwitches {
 public:
  JoinedSwitches(const Fabric& fabric, const ChannelSet& left_out) : leader_(fabric.switches.size()) {
    for (SwitchId at : leader_.ids()) leader_[at] = at;
    for (ChannelId id : fabric.channels.ids()) {
      if (!left_out[id]) join(fabric.channels[id]);
    }
  }

  SwitchId part_of(SwitchId at) {
    while (leader_[at] != at) at = leader_[at] = leader_[leader_[at]];
    return at;
  }

  // Returns whether the two ends were apart.
  bool join(const Channel& channel) {
    const SwitchId one = part_of(channel.from);
    return std::exchange(leader_[one], part_of(channel.to)) != leader_[one];
  }

 private:
  IdVector<SwitchId, SwitchId> leader_;
};

// Those outside the part of their piece that has the most hosts.
std::vector<EndpointId> hosts_cut_off(const Fabric& fabric, const ChannelSet& drained) {
  JoinedSwitches joined(fabric, drained);
  IdVector<SwitchId, std::uint32_t> hosts(fabric.switches.size());
  std::vector<SwitchId> largest(fabric.piece_count, no_id<SwitchId>);
  for (SwitchId at : fabric.switches.ids()) {
    const SwitchId part = joined.part_of(at);
    hosts[part] += fabric.switches[at].hosts.size();
    SwitchId& best = largest[fabric.switches[at].piece];
    if (best == no_id<SwitchId> || hosts[part] > hosts[best]) best = part;
  }
  std::vector<EndpointId> cut_off;
  for (EndpointId host : fabric.hosts()) {
    const SwitchId at = fabric.endpoints[host].at;
    if (joined.part_of(at) != largest[fabric.switches[at].piece]) cut_off.push_back(host);
  }
  return cut_off;
}

ChannelSet with_one_more(const Fabric& fabric, ChannelSet drained, const std::string& name) {
  std::vector<EndpointId> lost;
  for (const auto& [at, port] : switch_ports_named(fabric, name)) {
    for (ChannelId id : fabric.leaving(at)) {
      if (port == 0 || fabric.exit_ports[id] == port) drained[id] = drained[fabric.channels[id].reverse] = true;
    }
    for (EndpointId host : port == 0 ? fabric.switches[at].hosts : IdRange<EndpointId>{}) lost.push_back(host);
    if (const EndpointId end = fabric.socket(at, port).endpoint; port != 0 && end != no_id<EndpointId>)
      lost.push_back(end);
  }
  if (lost.empty()) lost = hosts_cut_off(fabric, drained);
  if (lost.empty()) return drained;
  constexpr std::size_t most_named = 64;
  throw Refusal(fmt::format("draining {} would cut off {}: {}", excerpt(name), counted(lost.size(), "host"),
                            host_names(fabric, lost, most_named)));
}

ChannelSet channels_named(const Fabric& fabric, const RouteRequest& request, std::vector<std::string>& warnings) {
  ChannelSet drained(fabric.channels.size());
  for (const std::string& name : request.drain) {
    try {
      drained = with_one_more(fabric, drained, name);
    } catch (const std::runtime_error& error) {
      if (!request.traffic.lenient) throw;
      warnings.push_back(fmt::format("{} is NOT drained: {}", excerpt(name), error.what()));
    }
  }
  return drained;
}

DrainedCables cables_to_drain(const Fabric& fabric, const RouteRequest& request, std::vector<std::string>& warnings) {
  const ChannelSet drained = channels_named(fabric, request, warnings);
  JoinedSwitches joined(fabric, drained);
  DrainedCables cables;
  for (ChannelId id : fabric.channels.ids()) {
    const Channel& channel = fabric.channels[id];
    if (drained[id] && id < channel.reverse && !joined.join(channel))
      cables.emplace_back(fabric.node(channel.from).guid, channel.from_port);
  }
  return cables;
}

// Turns at the drained cables keep the lanes that they have in `held`.
Routing with_idle_cables(const Fabric& fabric, const Fabric& usable, const Routing& routing, const Routing* held) {
  Routing whole = carry_over(usable, routing, fabric).routing;
  const bool by_turn = lanes_by_turn(usable, routing.lanes).has_value();
  const bool keeps_held = held != nullptr && held->lanes.vl_span() <= routing.lanes.vl_span();
  for (SwitchId at : routing.lanes.is_single_lane() ? IdRange<SwitchId>{} : fabric.switches.ids()) {
    each_turn(fabric, at, [&](Port in, const Channel& out) {
      const bool from_idle = !usable.socket(at, in).connected();
      if (!from_idle && usable.socket(at, out.from_port).connected()) return;
      const LaneMaps& source = keeps_held && (from_idle || !by_turn) ? held->lanes : whole.lanes;
      // Lanes by turn are the same into every channel.
      const Port like =
          by_turn && !usable.leaving(at).empty() ? usable.exit_ports[usable.leaving(at).first] : out.from_port;
      whole.lanes.set_turn(fabric, at, in, out.from_port, source.at_turn(at, in, like));
    });
  }
  return whole;
}

}  // namespace

Fabric without_cables(const Fabric& fabric, const DrainedCables& cables) {
  Cabling cabling = cabling_of(fabric);
  std::erase_if(cabling.cables, [&](const Cable& cable) {
    return std::any_of(cable.ends.begin(), cable.ends.end(), [&](const Plug& end) {
      return std::count(cables.begin(), cables.end(), std::pair(fabric.nodes[end.node].guid, end.port)) > 0;
    });
  });
  Fabric usable = build_fabric(std::move(cabling));
  usable.spec = fabric.spec;
  for (const Channel& channel : usable.channels) {
    if (!fabric.hop_weights.empty())
      usable.hop_weights.add(fabric.hop_weights[fabric.channel_at(channel.from, channel.from_port)]);
  }
  return usable;
}

bool is_drained(const Fabric& fabric, const Routing& routing, const std::string& name) try {
  const ChannelSet channels = with_one_more(fabric, ChannelSet(fabric.channels.size()), name);
  const RouteCounts routes = traffic_of(fabric, routing.tables).routes();
  for (ChannelId id : channels.ids()) {
    if (channels[id] && routes[id] > 0) return false;
  }
  return true;
} catch (const std::runtime_error&) {
  return false;
}

void require_drainable(const Fabric& fabric, const std::vector<std::string>& others, const std::string& name) {
  std::vector<std::string> ignored;
  with_one_more(fabric, channels_named(fabric, {.traffic = {.lenient = true}, .drain = others}, ignored), name);
}

CheckedRouting around_drain(const Fabric& fabric, RouteRequest request, const Routing* held,
                            const std::function<CheckedRouting(const Fabric&, const RouteRequest&)>& route) {
  std::vector<std::string> warnings;
  const DrainedCables cables = cables_to_drain(fabric, request, warnings);
  const Fabric usable = without_cables(fabric, cables);
  request.drain.clear();
  request.options.readings.reset();
  CheckedRouting result = route(usable, request);
  result.routing = with_idle_cables(fabric, usable, result.routing, held);
  result.routing.provenance.drained = cables;
  result.verdict = check(fabric, result.routing, {held});
  result.warnings.insert(result.warnings.end(), warnings.begin(), warnings.end());
  return result;
}

}  // namespace weft
