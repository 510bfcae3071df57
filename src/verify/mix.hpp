#pragma once

// Switches get new tables one block at a time, in no order that a subnet manager can choose. In a mix of two routings
// each switch holds either's entry, multicast tree and lanes, and each packet has either's SL.

#include "routing/dependencies.hpp"

namespace weft {

// `before` may have stale LIDs.
Dependencies mixed_dependencies(const Fabric& fabric, const Routing& before, const Routing& after, Uses uses,
                                unsigned vl_span);
// The same, for a caller that has the dependencies of `after` alone.
Dependencies with_mix(Dependencies of_after, const Fabric& fabric, const Routing& before, const Routing& after,
                      Uses uses);

}  // namespace weft
