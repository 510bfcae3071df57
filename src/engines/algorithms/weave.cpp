// weave: safe, balanced routing for any fabric, on one lane or several.
//
// It balances the hosts' routes over shortest paths, ignoring deadlock, and then makes them safe on one lane (see
// make_safe.hpp). If that costs balance and the budget allows, it tries again with more lanes, which change by turn. On
// a dragonfly the lane tells global hops from local ones; elsewhere it tells how far along the one-lane order a packet
// is.

#include "engines/algorithms/algorithms.hpp"

#include <algorithm>

#include <weft/analysis.hpp>
#include "engines/contention/contention.hpp"
#include "topology/recognise/lattice.hpp"

namespace weft {
namespace {

// Lane 0 is for first hops. The channels into each switch are dealt over the other lanes, local before global ones on a
// dragonfly, and otherwise in the order that served one lane.
LanePlan deal_lanes(const Fabric& fabric, const TurnOrder& single, const std::optional<Shape>& dragonfly,
                    unsigned lanes) {
  if (dragonfly && lanes == 2) return lanes_after_global_links(fabric, *dragonfly);
  const auto is_global = [&](ChannelId id) { return dragonfly && dragonfly->is_global(fabric.channels[id]); };
  const unsigned global_lanes = dragonfly ? (lanes - 1) / 2 : 0;
  return plan_lanes(fabric, [&](ChannelId id) {
    unsigned alike = 0;
    unsigned lower = 0;
    for (ChannelId back : fabric.leaving(fabric.channels[id].to)) {
      const ChannelId other = fabric.channels[back].reverse;
      if (is_global(other) != is_global(id)) continue;
      ++alike;
      lower += single.rank(other, 0) < single.rank(id, 0) ? 1U : 0U;
    }
    return is_global(id) ? lanes - global_lanes + lower * global_lanes / alike
                         : 1 + lower * (lanes - 1 - global_lanes) / alike;
  });
}

// Lane 1 follows a hop down a ring, and lane 2 one up. Of the plans that were tried, this needs the fewest rounds.
LanePlan lanes_by_direction(const Fabric& fabric, const Shape& torus) {
  return plan_lanes(fabric, [&](ChannelId id) {
    const Coordinates& from = torus.coordinates[fabric.channels[id].from];
    const Coordinates& to = torus.coordinates[fabric.heads[id]];
    const std::size_t d = dimension_between(from, to);
    return d < torus.dimensions.size() && (from[d] + 1) % torus.dimensions[d].size == to[d] ? 2U : 1U;
  });
}

// One lane never comes close on a large dragonfly, and its own routes need few detours. Nothing if they are uneven.
std::optional<RankedDraft> by_dragonfly_routes(const Fabric& fabric, const EngineOptions& options,
                                               const Shape& dragonfly) {
  constexpr float even_enough = 1.2F;
  Attempt attempt = make_safe_quickly(fabric, lanes_after_global_links(fabric, dragonfly),
                                      balanced_within(fabric, dragonfly_choices(fabric, dragonfly), {}, 3),
                                      dragonfly_escape_trees(fabric, dragonfly, options.seed), options.seed, false);
  if (attempt.draft->traffic.peak_strain() > even_enough * static_cast<float>(shortest_paths(fabric).load_bound))
    return std::nullopt;
  return RankedDraft{std::move(attempt.order), std::move(*attempt.draft)};
}

RankedDraft on_fewest_lanes(const Fabric& fabric, const EngineOptions& options, const Demand& demand, float share) {
  const bool is_hasty = share <= sparing_share && options.vls > 1 && !is_small(fabric);
  if (is_hasty && options.shape && options.shape->kind == ShapeKind::dragonfly && !demand.is_known() &&
      fabric.hop_weights.empty()) {
    if (std::optional<RankedDraft> ranked = by_dragonfly_routes(fabric, options, *options.shape))
      return std::move(*ranked);
  }
  Draft unhindered = balanced_within(fabric, shortest_choices(fabric), demand,
                                     is_hasty ? passes_within(fabric, effort::balancing_hastily, 3, 8) : 8);
  const float unhindered_peak = unhindered.traffic.peak_strain();
  const EscapeTrees escapes = general_escape_trees(fabric, options.seed);
  if (options.vls == 1) return make_safe(fabric, one_lane(fabric), std::move(unhindered), escapes, options.seed);

  const unsigned most = std::min(options.vls, most_planned_lanes);
  std::optional<RankedDraft> best;
  const auto attempt = [&](const LanePlan& plan, const EscapeTrees& trees, bool is_last) {
    Attempt made;
    if (is_hasty) {
      made = make_safe_quickly(fabric, plan, unhindered, trees, options.seed, !is_last || best);
    } else {
      RankedDraft ranked = make_safe(fabric, plan, unhindered, trees, options.seed);
      made = {std::move(ranked.order), std::move(ranked.draft)};
    }
    if (made.draft && (!best || made.draft->traffic.peak_strain() < share * best->draft.traffic.peak_strain()))
      best = {made.order, std::move(*made.draft)};
    return std::move(made.order);
  };
  const auto has_room = [&] { return !best || share * best->draft.traffic.peak_strain() > unhindered_peak; };
  if (is_hasty && most >= 3 && options.shape && options.shape->kind == ShapeKind::torus) {
    // Near enough that the other plans, which each take as long, cannot gain much.
    constexpr float near_enough = 1.3F;
    attempt(lanes_by_direction(fabric, *options.shape), escapes, true);
    if (best->draft.traffic.peak_strain() <= near_enough * unhindered_peak) return std::move(*best);
  }
  const TurnOrder single = attempt(one_lane(fabric), escapes, false);
  const std::optional<Shape> dragonfly = has_room() ? dragonfly_of(fabric, options) : std::nullopt;
  // On a large fabric each try takes seconds, so it starts with as many lanes as are likely to do.
  for (unsigned lanes = is_hasty && is_large(fabric) ? std::min(most, dragonfly ? 3U : 4U) : 2;
       lanes <= most && has_room(); lanes = lanes < 4 || lanes == most ? lanes + 1 : most)
    attempt(deal_lanes(fabric, single, dragonfly, lanes),
            dragonfly ? dragonfly_escape_trees(fabric, *dragonfly, options.seed) : escapes, lanes == most);
  return std::move(*best);
}

}  // namespace

Routing route_weave_sparingly(const Fabric& fabric, const EngineOptions& options, float share) {
  const auto balanced = [&](const Demand& demand) { return on_fewest_lanes(fabric, options, demand, share); };
  return finish_routing(fabric, "weave", arranged_for_jobs(fabric, options, balanced));
}

Routing route_weave(const Fabric& fabric, const EngineOptions& options) {
  // Whoever names this engine wants any gain that is more than chance.
  constexpr float any_real_gain = 0.98F;
  return route_weave_sparingly(fabric, options, any_real_gain);
}

}  // namespace weft
