#pragma once

// The balancer moves whole trees, and all sources of one tree choose at once, so it overshoots. This then moves one
// branch at a time off the busiest channels, and only where the exact effect is a gain.

#include "engines/balance/balancer.hpp"
#include "engines/turns/turn_order.hpp"

namespace weft {

// The hosts' trees must rise, and still do afterwards.
void lower_peak(const Fabric& fabric, const TurnOrder& order, Draft& draft);
// The same, but only while a round gains a few per cent.
void lower_peak_briefly(const Fabric& fabric, const TurnOrder& order, Draft& draft);

// The same, but only until no channel is above `goal`.
void lower_peak_to(const Fabric& fabric, const TurnOrder& order, float goal, Draft& draft);

}  // namespace weft
