#include <algorithm>

#include <weft/analysis.hpp>

#include <weft/threads.hpp>
#include "fabric/distances.hpp"

namespace weft {
namespace {

std::uint64_t share(std::uint64_t total, std::uint64_t parts) { return parts == 0 ? 0 : (total + parts - 1) / parts; }

// For each switch, the hops from its hosts to all others.
IdVector<SwitchId, std::uint64_t> hops_from_each_switch(const Fabric& fabric) {
  IdVector<SwitchId, std::uint64_t> totals(fabric.switches.size());
  const std::vector<IdRange<SwitchId>> batches = search_batches(fabric);
  parallel_for(batches.size(), [&](std::size_t batch) {
    const IdRange<SwitchId> origins = batches[batch];
    const std::vector<Hops> table = distance_table(fabric, origins);
    for (SwitchId at : fabric.switches.ids()) {
      const std::uint64_t hosts = fabric.switches[at].hosts.size();
      for (std::size_t i = 0; hosts > 0 && i < origins.size(); ++i) {
        const Hops hops = table[raw(at) * std::size_t{origins.size()} + i];
        if (hops != out_of_reach) totals[origins[i]] += hops * hosts * fabric.switches[origins[i]].hosts.size();
      }
    }
  });
  return totals;
}

}  // namespace

std::vector<std::uint64_t> hosts_per_piece(const Fabric& fabric) {
  std::vector<std::uint64_t> hosts(fabric.piece_count);
  for (const Switch& each : fabric.switches) hosts[each.piece] += each.hosts.size();
  return hosts;
}

ShortestPaths shortest_paths(const Fabric& fabric) {
  const IdVector<SwitchId, std::uint64_t> hops_from = hops_from_each_switch(fabric);
  const std::vector<std::uint64_t> hosts = hosts_per_piece(fabric);
  std::vector<std::uint64_t> hops(fabric.piece_count);
  std::vector<std::uint64_t> channels(fabric.piece_count);
  ShortestPaths result;
  for (SwitchId at : fabric.switches.ids()) {
    const Switch& own = fabric.switches[at];
    std::vector<SwitchId> neighbours;
    for (ChannelId channel : own.channels) {
      if (!fabric.channels[channel].is_loopback()) neighbours.push_back(fabric.channels[channel].to);
    }
    hops[own.piece] += hops_from[at];
    channels[own.piece] += neighbours.size();
    const std::uint64_t remote = hosts[own.piece] - own.hosts.size();
    const bool one_neighbour =
        std::all_of(neighbours.begin(), neighbours.end(), [&](SwitchId to) { return to == neighbours[0]; });
    const std::uint64_t cut = one_neighbour ? std::max(share(own.hosts.size(), neighbours.size()) * remote,
                                                       share(remote, neighbours.size()) * own.hosts.size())
                                            : share(own.hosts.size() * remote, neighbours.size());
    result.load_bound = std::max(result.load_bound, cut);
  }
  for (std::uint32_t piece = 0; piece < fabric.piece_count; ++piece) {
    result.total_hops += hops[piece];
    result.load_bound = std::max(result.load_bound, share(hops[piece], channels[piece]));
  }
  return result;
}

}  // namespace weft
