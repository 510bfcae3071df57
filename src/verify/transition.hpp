#pragma once

#include <weft/routing.hpp>

#include "verify/credit_loops.hpp"

namespace weft {

// Switches get their new tables one block at a time, in no order that an engine can choose. This adds every dependency
// that some mix of old and new entries, multicast trees, lanes and SLs could cause to a graph that holds those of
// `after`. Every endpoint sends on its granted SL, and hosts on those of `uses` too.
void add_transition(const Fabric& fabric, const Routing& before, const Routing& after, Dependencies& graph,
                    Uses uses = {});

bool same_lanes(const Fabric& fabric, const LaneMaps& one, const LaneMaps& other);

}  // namespace weft
