#pragma once

#include <vector>

#include "fabric/fabric.hpp"
#include "support/random.hpp"

namespace weft {

// A spanning tree of each piece, as the channel from each switch to its parent; no_id at the roots.
// While its turns are allowed, every pair of switches has a route.
using EscapeTree = IdVector<SwitchId, ChannelId>;

// All switches, those likely to make a good root first.
std::vector<SwitchId> promising_roots(const Fabric& fabric, Random random);

// Grows from `roots[first]`, and in other pieces from the roots after it.
EscapeTree grow_escape_tree(const Fabric& fabric, const std::vector<SwitchId>& roots, std::size_t first);

}  // namespace weft
