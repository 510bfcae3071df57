#pragma once

// The balancer moves whole trees, and all sources of one tree choose at once, so it overshoots. Relief then moves one
// branch at a time off the busiest channels, and only where the exact effect is a gain.

#include "engines/balancer.hpp"
#include "engines/turn_order.hpp"

namespace weft {

// The hosts' trees must rise, and still do afterwards.
void relieve(const Fabric& fabric, const TurnOrder& order, Draft& draft);

}  // namespace weft
