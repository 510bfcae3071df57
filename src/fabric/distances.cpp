#include "fabric/distances.hpp"

#include <algorithm>
#include <bit>

namespace weft {

Distances distances_from(const Fabric& fabric, const std::vector<SwitchId>& origins) {
  Distances result{IdVector<SwitchId, Hops>(fabric.switches.size(), out_of_reach), origins};
  result.nearest_first.reserve(fabric.switches.size());
  for (SwitchId origin : origins) result.hops[origin] = 0;
  for (std::size_t i = 0; i < result.nearest_first.size() && result.nearest_first.size() < result.hops.size(); ++i) {
    const SwitchId at = result.nearest_first[i];
    for (ChannelId channel : fabric.leaving(at)) {
      const SwitchId to = fabric.heads[channel];
      if (result.hops[to] != out_of_reach) continue;
      result.hops[to] = static_cast<Hops>(result.hops[at] + 1);
      result.nearest_first.push_back(to);
    }
  }
  return result;
}

std::vector<Hops> distance_table(const Fabric& fabric, IdRange<SwitchId> origins) {
  const std::size_t width = origins.size();
  std::vector<Hops> table(fabric.switches.size() * width, out_of_reach);
  IdVector<SwitchId, std::uint64_t> seen(fabric.switches.size());
  IdVector<SwitchId, std::uint64_t> arriving(fabric.switches.size());
  std::vector<SwitchId> reached = origins.to_vector();
  for (std::size_t i = 0; i < width; ++i) arriving[origins[i]] = std::uint64_t{1} << i;
  std::vector<std::pair<SwitchId, std::uint64_t>> frontier;
  for (Hops hops = 0; !reached.empty(); ++hops) {
    frontier.clear();
    for (SwitchId at : reached) {
      frontier.emplace_back(at, arriving[at]);
      seen[at] |= arriving[at];
      for (std::uint64_t& bits = arriving[at]; bits != 0; bits &= bits - 1) {
        table[raw(at) * width + static_cast<unsigned>(std::countr_zero(bits))] = hops;
      }
    }
    reached.clear();
    for (const auto& [at, bits] : frontier) {
      for (ChannelId channel : fabric.leaving(at)) {
        const SwitchId to = fabric.heads[channel];
        const std::uint64_t fresh = bits & ~seen[to];
        if (fresh != 0 && arriving[to] == 0) reached.push_back(to);
        arriving[to] |= fresh;
      }
    }
  }
  return table;
}

std::vector<IdRange<SwitchId>> search_batches(const Fabric& fabric) {
  std::vector<IdRange<SwitchId>> batches;
  for (std::size_t first = 0; first < fabric.switches.size(); first += origins_per_search) {
    batches.push_back(id_range<SwitchId>(first, std::min(fabric.switches.size(), first + origins_per_search)));
  }
  return batches;
}

}  // namespace weft
