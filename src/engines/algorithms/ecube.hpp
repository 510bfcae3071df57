#pragma once

// E-cube routing for tori and meshes: our reconstruction from the abstract of Sancho et al., ICPP 2003.
//
// A packet corrects its coordinates in order. Each ring of five or more has a dateline and one bit of the SL, set if
// the shorter way crosses it. On that ring the bit is the VL, so neither lane goes all the way round. Two opposite
// switches use the same half of the ring both ways, which gives both directions the same SL; neighbouring pairs use
// alternate halves, which spreads the load and leaves a ring of four without a cycle on one lane.
//
// A ring with one dead link is a line, so routes go the other way round it on their usual SL. Worse damage takes
// detours out of dimension order: the SLs stay, but the lanes change by turn, as in weave.

#include <weft/engine.hpp>

namespace weft {

Routing route_ecube(const Fabric& fabric, const EngineOptions& options);

// The VLs and SLs that it needs on this grid.
std::pair<unsigned, unsigned> ecube_budget(const Shape& grid);
// Whether every pair still has a route in dimension order.
bool has_ordered_routes(const Fabric& fabric, const Shape& grid);
PathSls ecube_sls(const Fabric& fabric, const Shape& grid);

bool ecube_rule_holds(const Fabric& fabric, const Routing& old, const EngineOptions& options);
std::string_view reason_to_stay_with_ecube(const Fabric& fabric, const EngineOptions& options);

inline constexpr EngineTraits ecube_traits{
    .heeds_hop_weights = false, .rule_holds = ecube_rule_holds, .reason_to_stay = reason_to_stay_with_ecube};

}  // namespace weft
