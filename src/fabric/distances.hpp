#pragma once

#include <limits>

#include <weft/fabric.hpp>

namespace weft {

using Hops = std::uint16_t;
inline constexpr Hops out_of_reach = std::numeric_limits<Hops>::max();

struct Distances {
  IdVector<SwitchId, Hops> hops;
  std::vector<SwitchId> nearest_first;  // only those in reach
};

// Hops from each switch to the nearest of `origins`.
Distances distances_from(const Fabric& fabric, const std::vector<SwitchId>& origins);

// Hops between every switch and each of up to 64 origins, found in one search with a bit per origin.
// Row s of the result holds one entry per origin.
inline constexpr std::size_t origins_per_search = 64;
std::vector<Hops> distance_table(const Fabric& fabric, IdRange<SwitchId> origins);

// Cuts the switches into ranges that `distance_table` takes.
std::vector<IdRange<SwitchId>> search_batches(const Fabric& fabric);

}  // namespace weft
