#include <fmt/format.h>

#include <weft/diagnose.hpp>

#include <map>

#include "fabric/names.hpp"

namespace weft {
namespace {

// The switches from which packets for the target can reach `goal`.
IdVector<SwitchId, bool> upstream_of(const Fabric& fabric, const Routing& routing, SwitchId goal, TargetId target,
                                     Sl sl) {
  IdVector<SwitchId, bool> reaches(fabric.switches.size());
  reaches[goal] = true;
  for (std::vector<SwitchId> pending{goal}; !pending.empty();) {
    const SwitchId at = pending.back();
    pending.pop_back();
    for (ChannelId back : fabric.leaving(at)) {
      const Channel& channel = fabric.channels[back];
      if (reaches[channel.to]) continue;
      each_way(fabric, routing, channel.to, no_route, target, sl, [&](Port port) {
        if (port != channel.to_port) return;
        reaches[channel.to] = true;
        pending.push_back(channel.to);
      });
    }
  }
  return reaches;
}

Crossing leaving_by(const Fabric& fabric, const Routing& routing, SwitchId at, Port port) {
  Crossing crossing{{fabric.switches[at].node, port}, far_plug(fabric, at, port)};
  for (EndpointId destination : fabric.hosts()) {
    const TargetId target = fabric.endpoints[destination].targets.first;
    std::map<Sl, IdVector<SwitchId, bool>> upstream;
    for (Sl sl = 0; sl <= routing.sls.highest(); ++sl) {
      each_way(fabric, routing, at, no_route, target, sl, [&](Port way) {
        if (way == port) upstream[sl] = upstream_of(fabric, routing, at, target, sl);
      });
    }
    if (upstream.empty()) continue;
    std::vector<EndpointId> sources = fabric.hosts().to_vector();
    std::erase_if(sources, [&](EndpointId source) {
      const auto found = upstream.find(routing.sls.sl(source, target));
      return source == destination || found == upstream.end() || !found->second[fabric.endpoints[source].at];
    });
    if (!sources.empty()) crossing.flows.push_back({destination, std::move(sources)});
  }
  return crossing;
}

std::vector<EndpointId> endpoints_named(const Fabric& fabric, const std::string& name) {
  std::vector<EndpointId> found;
  try {
    for (const std::vector<EndpointId>& server : HostIndex(fabric).servers_named(name))
      found.insert(found.end(), server.begin(), server.end());
  } catch (const InputError& no_host) {
    try {
      found.push_back(fabric.switches[switch_named(fabric, name)].self);
    } catch (const InputError&) {
      throw no_host;
    }
  }
  return found;
}

Path path_between(const Fabric& fabric, const Routing& routing, const Loads& loads, EndpointId source,
                  EndpointId destination) {
  const TargetId target = fabric.endpoints[destination].targets.first;
  Path path{source, destination, routing.sls.sl(source, target)};
  const Trace traced = trace(fabric, routing, source, target, path.sl);
  path.loss = traced.loss;
  const Endpoint& start = fabric.endpoints[source];
  const auto own_routes = [&](EndpointId end) { return fabric.is_host(end) ? fabric.host_count - 1U : 0U; };
  if (start.switch_port != 0) {
    path.hops.push_back({{start.node, start.node_port},
                         {fabric.switches[start.at].node, start.switch_port},
                         routing.lanes.at_source(source)[path.sl],
                         start.speed,
                         own_routes(source),
                         0});
  }
  Port in = start.switch_port;
  for (const auto& [id, lane] : traced.hops) {
    const Channel& channel = fabric.channels[id];
    std::size_t others = 0;
    each_way(fabric, routing, channel.from, in, target, path.sl,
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
                         routing.lanes.at_turn(end.at, in, end.switch_port)[path.sl],
                         end.speed,
                         own_routes(destination),
                         0});
  }
  return path;
}

}  // namespace

std::vector<Path> paths_between(const Fabric& fabric, const Routing& routing, const std::string& source,
                                const std::string& destination) {
  constexpr std::size_t most_pairs = 64;
  const std::vector<EndpointId> sources = endpoints_named(fabric, source);
  const std::vector<EndpointId> destinations = endpoints_named(fabric, destination);
  std::vector<std::pair<EndpointId, EndpointId>> pairs;
  for (std::size_t i = 0; i < sources.size() && pairs.size() <= most_pairs; ++i) {
    for (std::size_t j = 0; j < destinations.size(); ++j) {
      if ((i == j || sources.size() != destinations.size()) && sources[i] != destinations[j])
        pairs.emplace_back(sources[i], destinations[j]);
    }
  }
  if (pairs.empty()) throw InputError("the source and the destination are the same");
  if (pairs.size() > most_pairs)
    throw InputError(fmt::format("{} and {} stand for more than the limit of {} pairs", excerpt(source),
                                 excerpt(destination), most_pairs));
  const Loads loads = loads_of(fabric, routing);
  std::vector<Path> paths;
  for (const auto& [one, other] : pairs) {
    paths.push_back(path_between(fabric, routing, loads, one, other));
    paths.push_back(path_between(fabric, routing, loads, other, one));
  }
  return paths;
}

std::array<Crossing, 2> crossings(const Fabric& fabric, const Routing& routing, SwitchPort cable) {
  if (cable.port == 0) throw InputError("--through needs a cable: add :PORT to the switch's name");
  const Socket socket = fabric.socket(cable.at, cable.port);
  const Crossing out = leaving_by(fabric, routing, cable.at, cable.port);
  if (socket.channel != no_id<ChannelId>)
    return {out, leaving_by(fabric, routing, fabric.heads[socket.channel], out.to.port)};
  Crossing in{out.to, out.from};
  for (EndpointId destination : fabric.hosts()) {
    if (fabric.is_host(socket.endpoint) && destination != socket.endpoint)
      in.flows.push_back({destination, {socket.endpoint}});
  }
  return {out, in};
}

}  // namespace weft
