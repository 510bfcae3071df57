#include "diagnose/paths.hpp"

#include <map>

namespace weft {
namespace {

// The switches from which packets for the target can reach `goal`.
IdVector<SwitchId, bool> upstream_of(const Fabric& fabric, Hardware hardware, SwitchId goal, TargetId target, Sl sl) {
  IdVector<SwitchId, bool> reaches(fabric.switches.size());
  reaches[goal] = true;
  for (std::vector<SwitchId> pending{goal}; !pending.empty();) {
    const SwitchId at = pending.back();
    pending.pop_back();
    for (ChannelId back : fabric.leaving(at)) {
      const Channel& channel = fabric.channels[back];
      if (reaches[channel.to]) continue;
      each_way(fabric, hardware, channel.to, no_route, target, sl, [&](Port port) {
        if (port != channel.to_port) return;
        reaches[channel.to] = true;
        pending.push_back(channel.to);
      });
    }
  }
  return reaches;
}

Crossing leaving_by(const Fabric& fabric, Hardware hardware, SwitchId at, Port port) {
  Crossing crossing{{fabric.switches[at].node, port}, far_plug(fabric, at, port)};
  for (EndpointId destination : fabric.hosts()) {
    const TargetId target = fabric.endpoints[destination].targets.first;
    std::map<Sl, IdVector<SwitchId, bool>> upstream;
    for (Sl sl = 0; sl <= hardware.sls.highest(); ++sl) {
      each_way(fabric, hardware, at, no_route, target, sl, [&](Port way) {
        if (way == port) upstream[sl] = upstream_of(fabric, hardware, at, target, sl);
      });
    }
    if (upstream.empty()) continue;
    std::vector<EndpointId> sources = fabric.hosts().to_vector();
    std::erase_if(sources, [&](EndpointId source) {
      const auto found = upstream.find(hardware.sls.sl(source, target));
      return source == destination || found == upstream.end() || !found->second[fabric.endpoints[source].at];
    });
    if (!sources.empty()) crossing.flows.push_back({destination, std::move(sources)});
  }
  return crossing;
}

}  // namespace

Path path_between(const Fabric& fabric, Hardware hardware, const Loads& loads, EndpointId source,
                  EndpointId destination) {
  const TargetId target = fabric.endpoints[destination].targets.first;
  Path path{source, destination, hardware.sls.sl(source, target)};
  const Trace traced = trace(fabric, hardware, source, target, path.sl);
  path.loss = traced.loss;
  const Endpoint& start = fabric.endpoints[source];
  const auto own_routes = [&](EndpointId end) { return fabric.is_host(end) ? fabric.host_count - 1U : 0U; };
  if (start.switch_port != 0) {
    path.hops.push_back({{start.node, start.node_port},
                         {fabric.switches[start.at].node, start.switch_port},
                         hardware.lanes.at_source(source)[path.sl],
                         start.speed,
                         own_routes(source),
                         0});
  }
  Port in = start.switch_port;
  for (const auto& [id, lane] : traced.hops) {
    const Channel& channel = fabric.channels[id];
    std::size_t others = 0;
    each_way(fabric, hardware, channel.from, in, target, path.sl,
             [&](Port port) { others += port == channel.from_port ? 0U : 1U; });
    path.hops.push_back({{fabric.switches[channel.from].node, channel.from_port},
                         {fabric.switches[channel.to].node, channel.to_port},
                         lane,
                         channel.speed,
                         loads.routes.empty() ? 0 : loads.routes[id],
                         others});
    in = channel.to_port;
  }
  if (const Endpoint& end = fabric.endpoints[destination]; !path.loss && end.switch_port != 0) {
    path.hops.push_back({{fabric.switches[end.at].node, end.switch_port},
                         {end.node, end.node_port},
                         hardware.lanes.at_turn(end.at, in, end.switch_port)[path.sl],
                         end.speed,
                         own_routes(destination),
                         0});
  }
  return path;
}

std::array<Crossing, 2> crossings(const Fabric& fabric, Hardware hardware, SwitchPort cable) {
  const Socket socket = fabric.socket(cable.at, cable.port);
  const Crossing out = leaving_by(fabric, hardware, cable.at, cable.port);
  if (socket.channel != no_id<ChannelId>)
    return {out, leaving_by(fabric, hardware, fabric.heads[socket.channel], out.to.port)};
  Crossing in{out.to, out.from};
  for (EndpointId destination : fabric.hosts()) {
    if (fabric.is_host(socket.endpoint) && destination != socket.endpoint)
      in.flows.push_back({destination, {socket.endpoint}});
  }
  return {out, in};
}

}  // namespace weft
