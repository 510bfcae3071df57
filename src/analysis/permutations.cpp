#include <numeric>

#include <weft/analysis.hpp>

#include <weft/threads.hpp>
#include "analysis/capacity.hpp"

namespace weft {

bool append_route(const Fabric& fabric, const ForwardingTables& tables, EndpointId source, EndpointId destination,
                  std::vector<ChannelId>& channels) {
  const std::size_t start = channels.size();
  const Endpoint& end = fabric.endpoints[destination];
  const std::span<const Port> ports = tables.tree(end.targets.first);
  for (SwitchId at = fabric.endpoints[source].at; channels.size() - start < ports.size();) {
    if (at == end.at && ports[raw(at)] == end.switch_port) return true;
    const ChannelId out = fabric.channel_at(at, ports[raw(at)]);
    if (out == no_id<ChannelId>) break;
    channels.push_back(out);
    at = fabric.heads[out];
  }
  channels.resize(start);
  return false;
}

namespace {

double total_bandwidth(const Fabric& fabric, const ForwardingTables& tables, const LinkRates& rates, Random random) {
  std::vector<EndpointId> partner = fabric.hosts().to_vector();
  random.shuffle(partner);
  std::vector<ChannelId> channels;
  std::vector<std::pair<std::size_t, double>> route_ends;  // each with its sender's rate
  for (EndpointId source : fabric.hosts()) {
    if (append_route(fabric, tables, source, partner[raw(source)], channels))
      route_ends.emplace_back(channels.size(), rates.of(source));
  }
  IdVector<ChannelId, std::uint32_t> flows(fabric.channels.size());
  for (ChannelId channel : channels) ++flows[channel];
  double total = 0;
  std::size_t hop = 0;
  for (const auto& [end, sending] : route_ends) {
    double share = 1;
    for (; hop < end; ++hop) share = std::min(share, rates.of(channels[hop]) / sending / flows[channels[hop]]);
    total += share;
  }
  return total;
}

}  // namespace

double permutation_bandwidth(const Fabric& fabric, const ForwardingTables& tables, std::uint64_t seed) {
  if (fabric.host_count == 0) return 1;
  // About 100,000 flows put the sampling error near 0.001.
  const std::size_t rounds = std::clamp<std::size_t>(100'000 / fabric.host_count, 8, 1000);
  const LinkRates rates(fabric);
  std::vector<double> totals(rounds);
  parallel_for(rounds,
               [&](std::size_t round) { totals[round] = total_bandwidth(fabric, tables, rates, Random(seed, round)); });
  return std::accumulate(totals.begin(), totals.end(), 0.0) / static_cast<double>(rounds * fabric.host_count);
}

}  // namespace weft
