#pragma once

// The routes that all dragonfly engines share: local, global, local.

#include "engines/balance/choice_grower.hpp"
#include "engines/turns/make_safe.hpp"

namespace weft {

// Whether every pair of switches has such a route. Dead cables need not prevent that if they have parallels.
bool has_direct_routes(const Fabric& fabric, const Shape& dragonfly);

// A star in the root's group, its global links, and a star in each other group. Its turns close no cycle with direct
// routes when the lane rises after a global link.
Backbone star_tree(const Fabric& fabric, const Shape& dragonfly, SwitchId root);
EscapeTrees dragonfly_escape_trees(const Fabric& fabric, const Shape& dragonfly, std::uint64_t seed);

}  // namespace weft
