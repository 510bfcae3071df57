#include "engines/algorithms/weave.hpp"

#include <algorithm>

#include "engines/algorithms/dragonfly_routes.hpp"
#include "engines/balance/choice_grower.hpp"
#include "engines/contention/arrange.hpp"
#include "engines/turns/make_safe.hpp"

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

RankedDraft on_fewest_lanes(const Fabric& fabric, const EngineOptions& options, const Demand& demand, float share) {
  Draft unhindered = balanced_within(fabric, shortest_choices(fabric), demand);
  const float unhindered_peak = unhindered.traffic.peak_strain();
  const EscapeTrees escapes = general_escape_trees(fabric, options.seed);
  if (options.vls == 1) return make_safe(fabric, one_lane(fabric), std::move(unhindered), escapes, options.seed);
  RankedDraft best = make_safe(fabric, one_lane(fabric), unhindered, escapes, options.seed);
  const auto has_room = [&] { return share * best.draft.traffic.peak_strain() > unhindered_peak; };
  if (!has_room()) return best;

  const TurnOrder single = best.order;
  const std::optional<Shape> dragonfly = dragonfly_of(fabric, options);
  const unsigned most = std::min(options.vls, most_planned_lanes);
  for (unsigned lanes = 2; lanes <= most && has_room(); lanes = lanes < 4 || lanes == most ? lanes + 1 : most) {
    RankedDraft wider =
        make_safe(fabric, deal_lanes(fabric, single, dragonfly, lanes), unhindered,
                  dragonfly ? dragonfly_escape_trees(fabric, *dragonfly, options.seed) : escapes, options.seed);
    if (wider.draft.traffic.peak_strain() < share * best.draft.traffic.peak_strain()) best = std::move(wider);
  }
  return best;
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
