#pragma once

// Deterministic dragonfly routing: local, global, local, with three ways to keep the first and last hop apart.
//
// d3r is our reconstruction of D3R (Maglione-Mathey et al., IEEE TPDS 29(1)) from its abstract. The groups are ordered.
// A route to a later group has SL 0, one to an earlier group SL 1, and VL = SL. Within a lane all global hops move the
// same way along the order, so no cycle closes. d3r3 gives traffic inside a group a third SL and lane. The two
// directions of a pair get different SLs, so neither is reply-safe.
//
// dla, after the same authors' follow-up (arXiv 2502.01214), moves to VL 1 after the global hop, whatever the SL.
//
// Where damage leaves a pair without such a route, each engine keeps its SLs but takes dla's lanes, and the detours
// are made safe as in weaving.hpp.

#include <weft/engine.hpp>

namespace weft {

Routing route_d3r(const Fabric& fabric, const EngineOptions& options);
Routing route_d3r3(const Fabric& fabric, const EngineOptions& options);
Routing route_dla(const Fabric& fabric, const EngineOptions& options);

bool dragonfly_rule_holds(const Fabric& fabric, const Routing& old, const EngineOptions& options);
std::optional<IdVector<ChannelId, Vl>> dragonfly_detour_lanes(const Fabric& fabric, const EngineOptions& options);

inline constexpr EngineTraits dla_traits{.sets_sls = false,
                                         .heeds_hop_weights = false,
                                         .rule_holds = dragonfly_rule_holds,
                                         .detour_lanes = dragonfly_detour_lanes};
inline constexpr EngineTraits d3r_traits{
    .heeds_hop_weights = false, .rule_holds = dragonfly_rule_holds, .detour_lanes = dragonfly_detour_lanes};

}  // namespace weft
