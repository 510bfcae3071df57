#pragma once

// The engines. Each source file opens with its idea.

#include <string>

#include "engines/balance/choice_grower.hpp"
#include "engines/turns/make_safe.hpp"

namespace weft {

struct Chosen {
  Routing routing;
  std::string reason;
};

Chosen route_automatically(const Fabric& fabric, const EngineOptions& options);

Routing route_weave(const Fabric& fabric, const EngineOptions& options);

Routing route_d3r(const Fabric& fabric, const EngineOptions& options);
Routing route_d3r3(const Fabric& fabric, const EngineOptions& options);
Routing route_dla(const Fabric& fabric, const EngineOptions& options);

RankedDraft dragonfly_with_detours(const Fabric& fabric, const Shape& shape, const EngineOptions& options);

bool dragonfly_rule_holds(const Fabric& fabric, const Routing& old, const EngineOptions& options);
std::optional<IdVector<ChannelId, Vl>> dragonfly_detour_lanes(const Fabric& fabric, const EngineOptions& options);

inline constexpr EngineTraits dla_traits{.sets_sls = false,
                                         .heeds_hop_weights = false,
                                         .rule_holds = dragonfly_rule_holds,
                                         .detour_lanes = dragonfly_detour_lanes};
inline constexpr EngineTraits d3r_traits{
    .heeds_hop_weights = false, .rule_holds = dragonfly_rule_holds, .detour_lanes = dragonfly_detour_lanes};

// Whether every pair of switches has such a route. Dead cables need not prevent that if they have parallels.
bool has_direct_routes(const Fabric& fabric, const Shape& dragonfly);

// A star in the root's group, its global links, and a star in each other group. Its turns close no cycle with direct
// routes when the lane rises after a global link.
Backbone star_tree(const Fabric& fabric, const Shape& dragonfly, SwitchId root);
EscapeTrees dragonfly_escape_trees(const Fabric& fabric, const Shape& dragonfly, std::uint64_t seed);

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

// Dimension order on up to this many lanes, which ignore the SL.
RankedDraft in_grid_order(const Fabric& fabric, const Shape& grid, unsigned lanes, SwitchId origin,
                          const EngineOptions& options);

RankedDraft best_updown(const Fabric& fabric, const EngineOptions& options, TreeSearch search);
RankedDraft best_flexible(const Fabric& fabric, const EngineOptions& options);
Routing route_updown(const Fabric& fabric, const EngineOptions& options);
Routing route_flexible(const Fabric& fabric, const EngineOptions& options);

// minhop: balanced shortest paths on one lane, with no thought for deadlock. A baseline that shows what safety costs.

inline Routing route_minhop(const Fabric& fabric, const EngineOptions& options) {
  return {"minhop", route_within(fabric, shortest_choices(fabric), options.demand)};
}

}  // namespace weft
