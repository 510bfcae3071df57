#pragma once

// weave: safe, balanced routing for any fabric, on one lane or several.
//
// It balances the hosts' routes over shortest paths, ignoring deadlock, and then makes them safe on one lane (see
// make_safe.hpp). If that costs balance and the budget allows, it tries again with more lanes, which change by turn. On
// a dragonfly the lane tells global hops from local ones; elsewhere it tells how far along the one-lane order a packet
// is.

#include <weft/engine.hpp>

namespace weft {

Routing route_weave(const Fabric& fabric, const EngineOptions& options);

// Lanes split each port's buffer, so `auto` wants a tenth off the busiest channel in return.
inline constexpr float sparing_share = 0.9F;

// More lanes are taken only if they bring the busiest channel below `share` of its load without them.
Routing route_weave_sparingly(const Fabric& fabric, const EngineOptions& options, float share);

}  // namespace weft
