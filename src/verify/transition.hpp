#pragma once

#include <weft/routing.hpp>

#include "verify/credit_loops.hpp"

namespace weft {

// Adds every dependency of a mix of the two routings to a graph that holds those of `after`. Every endpoint sends on
// its granted SL, and hosts on those of `uses` too.
void add_transition(const Fabric& fabric, const Routing& before, const Routing& after, Dependencies& graph,
                    Uses uses = {});

bool same_lanes(const Fabric& fabric, const LaneMaps& one, const LaneMaps& other);

}  // namespace weft
