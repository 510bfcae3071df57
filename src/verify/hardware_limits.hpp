#pragma once

// What the fabric's switches and links could hold at all.

#include <weft/routing.hpp>

namespace weft {

// Throws InputError unless the routing has this fabric's size, so that nothing is proven about another fabric.
void require_fit(const Fabric& fabric, const Routing& routing, bool may_have_stale_lids);

// A port discards a packet that its table maps to a VL which the link does not run. This is the routing with VL 15 in
// those places, or nothing if there are none.
std::optional<Routing> without_missing_vls(const Fabric& fabric, const Routing& routing);

}  // namespace weft
