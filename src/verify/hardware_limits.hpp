#pragma once

// What the fabric's switches and links could hold at all.

#include <weft/routing.hpp>

namespace weft {

// A port discards a packet that its table maps to a VL which the link does not run. This is the routing with VL 15 in
// those places, or nothing if there are none.
std::optional<Routing> without_missing_vls(const Fabric& fabric, const Routing& routing);

}  // namespace weft
