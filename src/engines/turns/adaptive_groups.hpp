#pragma once

// Adaptive groups for a routing that is already safe.
//
// It starts from the dependencies of the routing's entries. For each switch with hosts, every other switch then tries
// each port that leads closer to it, and keeps the port if the dependencies that it adds close no cycle. Closer is
// measured along the entries, so no packet can circle. All hosts of one switch share their groups.

#include <weft/routing.hpp>

namespace weft {

// Throws Refusal if the lanes depend on the SL. Empty if no entry gains a port.
AdaptiveGroups adaptive_groups_for(const Fabric& fabric, const Routing& routing);

}  // namespace weft
