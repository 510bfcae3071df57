#include "analysis/flow_paths.hpp"

#include <map>

namespace weft {
namespace {

bool append_spread(const Fabric& fabric, const Routing& routing, EndpointId source, EndpointId destination,
                   std::vector<Crossed>& crossed, bool by_hash) {
  constexpr std::size_t most_hops = 64;
  const Endpoint& start = fabric.endpoints[source];
  const TargetId target = fabric.endpoints[destination].targets.first;
  const Sl sl = routing.sls.sl(source, target);
  std::map<std::pair<SwitchId, Port>, float> arriving{{{start.at, start.switch_port}, 1}};
  std::vector<Port> ways;
  for (std::size_t hop = 0; hop < most_hops && !arriving.empty(); ++hop) {
    std::map<ChannelId, float> leaving;
    for (const auto& [place, share] : std::exchange(arriving, {})) {
      ways.clear();
      each_way(fabric, routing, place.first, place.second, target, sl, [&](Port port) { ways.push_back(port); });
      if (ways.empty()) return false;
      if (by_hash) ways = {ways[way_of_flow(source, destination, place.first, ways.size())]};
      for (Port port : ways) {
        const Socket socket = fabric.socket(place.first, port);
        if (socket.channel == no_id<ChannelId> && socket.endpoint != destination) return false;
        if (socket.channel != no_id<ChannelId>) leaving[socket.channel] += share / static_cast<float>(ways.size());
      }
    }
    for (const auto& [id, share] : leaving) {
      crossed.push_back({id, share});
      arriving[{fabric.heads[id], fabric.channels[id].to_port}] = share;
    }
  }
  return arriving.empty();
}

}  // namespace

bool append_crossed(const Fabric& fabric, const Routing& routing, EndpointId source, EndpointId destination,
                    std::vector<Crossed>& crossed, bool by_hash) {
  if (!routing.groups.empty()) return append_spread(fabric, routing, source, destination, crossed, by_hash);
  const Endpoint& end = fabric.endpoints[destination];
  const std::span<const Port> ports = routing.tables.tree(end.targets.first);
  SwitchId at = fabric.endpoints[source].at;
  for (std::size_t hops = 0; at != end.at && hops < ports.size(); ++hops) {
    const ChannelId out = fabric.channel_at(at, ports[raw(at)]);
    if (out == no_id<ChannelId>) return false;
    crossed.push_back({out, 1});
    at = fabric.heads[out];
  }
  return at == end.at && ports[raw(at)] == end.switch_port;
}

Servers ranks_of(const PlacedJob& job) {
  if (!job.crosses_rails) return job.servers;
  Servers ranks;
  for (const std::vector<EndpointId>& server : job.servers) {
    for (auto port = server.begin(); port != server.end(); ++port) {
      if (std::find(server.begin(), port, *port) == port) ranks.push_back({*port});
    }
  }
  return ranks;
}

double fastest_port(const LinkRates& rates, const Servers& servers) {
  double fastest = 0;
  for (const std::vector<EndpointId>& server : servers) {
    for (EndpointId port : server) fastest = std::max(fastest, rates.of(port));
  }
  return fastest;
}

IdVector<ChannelId, double> mean_demand(const Fabric& fabric, const Routing& routing, const LinkRates& rates,
                                        const PlacedJob& job) {
  IdVector<ChannelId, double> demand(fabric.channels.size());
  const Servers ranks = ranks_of(job);
  Random unused(0);
  const RankPhases all = rank_phases(job.pattern, ranks.size(), SIZE_MAX, unused);
  const double rate = fastest_port(rates, ranks) * all.share / static_cast<double>(all.phases.size());
  std::vector<Crossed> crossed;
  for (const std::vector<RankPair>& phase : all.phases) {
    for (const auto& [from, to] : phase) {
      crossed.clear();
      for (std::size_t rail = 0; rail < ranks[from].size(); ++rail)
        append_crossed(fabric, routing, ranks[from][rail], ranks[to][rail], crossed);
      for (const auto [id, share] : crossed) demand[id] += rate * share;
    }
  }
  return demand;
}

}  // namespace weft
