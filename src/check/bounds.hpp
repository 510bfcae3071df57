#pragma once

// What the cabling alone says about any routing.

#include <cstdint>

#include "fabric/fabric.hpp"

namespace weft {

struct ShortestPaths {
  std::uint64_t total_hops = 0;  // over ordered pairs of connected hosts
  std::uint64_t load_bound = 0;
};

// The bound is the largest of three, in each piece of the fabric:
//  - the mean load if every route were shortest;
//  - a switch's own traffic spread evenly over its cables;
//  - for a switch with one neighbour, whole destinations spread over its cables, since a table has one port per LID.
ShortestPaths shortest_paths(const Fabric& fabric);

// The number of hosts in each piece.
std::vector<std::uint64_t> hosts_per_piece(const Fabric& fabric);

}  // namespace weft
