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

// A way from ecube's routes to those of a mesh, which have no loop on any lanes. Routes stop crossing the datelines in
// the order of their higher ends, so that the switch at that end always parts them from the routes that still cross.
// Empty unless the fabric is a grid on which every pair has a route in dimension order.
std::vector<ForwardingTables> way_to_a_mesh(const Fabric& fabric);

// Dimension order with lanes that ignore the SL. A route crosses a dateline only as its first or last hop on that ring,
// and goes straight on in a lane of the ring's own, so no chain of waits passes the dateline. A ring for which the
// budget has no lane is routed as a line.
std::optional<Routing> ordered_routing_on_any_sl(const Fabric& fabric, const EngineOptions& options);

inline constexpr EngineTraits ecube_traits{
    .heeds_hop_weights = false, .rule_holds = ecube_rule_holds, .nearest_safe = ordered_routing_on_any_sl};

}  // namespace weft
