#pragma once

#include <functional>
#include <vector>

#include <weft/basics.hpp>
#include <weft/routing.hpp>

namespace weft {

// All switches, those likely to make a good root first.
std::vector<SwitchId> promising_roots(const Fabric& fabric, Random random);

// Grows from `roots[first]`, and in other pieces from the roots after it. `tier` sorts the channels from parent to
// child: the tree takes those of the lowest tier first, and breadth first within a tier.
using ChannelTier = std::function<unsigned(ChannelId)>;
Backbone grow_tree(const Fabric& fabric, const std::vector<SwitchId>& roots, std::size_t first,
                   const ChannelTier& tier);

// A switch with hosts adopts children only once no switch without hosts can.
Backbone grow_escape_tree(const Fabric& fabric, const std::vector<SwitchId>& roots, std::size_t first);

}  // namespace weft
