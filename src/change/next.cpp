#include <algorithm>

#include "change/change.hpp"
#include "engines/repair/repair.hpp"

namespace weft {
namespace {

// Makes `checked` the first of the stages that could be kept for good. Returns false if there is none.
bool stop_sooner(const Fabric& fabric, const CarriedOver& before, std::span<const Stage> stages, float most_strain,
                 CheckedRouting& checked) {
  const Routing& goal = checked.routing;
  for (const Stage& stage : stages) {
    if (stage.covers != every_use || stage.routing.backbone != goal.backbone ||
        !same_lanes(fabric, stage.routing.lanes, goal.lanes) ||
        traffic_of(fabric, stage.routing.tables).peak_strain() > most_strain)
      continue;
    Routing sooner = goal;
    sooner.tables = stage.routing.tables;
    Verdict verdict = check(fabric, sooner, {&before.held()});
    if (!verdict.fit_to_install()) continue;
    rank_buffers(fabric, sooner);
    checked.change = change_between(fabric, before, sooner);
    checked.routing = std::move(sooner);
    checked.verdict = std::move(verdict);
    return true;
  }
  return false;
}

// Nothing unless it is hitless, and goes straight to `checked` or to a stage on the way there.
std::optional<Update> plan_repair(const Fabric& fabric, const CarriedOver& before, CheckedRouting& checked,
                                  const std::vector<ChannelId>& inactive) {
  DirectWay way = direct_way(fabric, before.held(), checked.routing, inactive);
  const bool may_stop_sooner = !checked.routing.ranks.empty() && checked.routing.provenance.drained.empty();
  if (may_stop_sooner && (!way.arrives || way.stages.size() > 2)) {
    constexpr float nearly = 1.08F;
    const float most_strain = nearly * traffic_of(fabric, checked.routing.tables).peak_strain();
    // The way to that stage is planned anew, as `weft update` would, and may again be longer.
    constexpr int most_tries = 3;
    for (int attempt = 0; attempt < most_tries && way.stages.size() > 2; ++attempt) {
      CheckedRouting sooner = checked;
      const auto between = std::span(way.stages).subspan(1, way.stages.size() - (way.arrives ? 2 : 1));
      if (!stop_sooner(fabric, before, between, most_strain, sooner)) break;
      DirectWay shorter = direct_way(fabric, before.held(), sooner.routing, inactive);
      if (!shorter.arrives || (way.arrives && shorter.stages.size() > way.stages.size())) break;
      way = std::move(shorter);
      checked = std::move(sooner);
    }
  }
  if (!way.arrives) return std::nullopt;
  Update update = checked_update(fabric, before.held(), checked.routing, std::move(way.stages));
  return update.verdict.hitless() ? std::optional(std::move(update)) : std::nullopt;
}

bool only_loses(const CarriedOver& before) { return before.lost_cables > 0 && !before.gained_cables; }

// It may change the goal for one that is quicker to reach. The last stages of a repair often only tidy up, so it ends
// at the first that serves every LID with nearly the same load. If that still takes long, it tries other repairs.
Update plan_reroute(const Held& held, const Fabric& fabric, Site site, const CarriedOver& before,
                    CheckedRouting& goal) {
  if (!only_loses(before)) return plan_update(fabric, before.held(), goal.routing, site.inactive);
  constexpr std::size_t few_stages = 8;
  constexpr unsigned most_variants = 24;
  std::optional<Update> best = plan_repair(fabric, before, goal, site.inactive);
  const bool is_a_repair = site.keep == Keep::entries && !goal.routing.ranks.empty() &&
                           lanes_by_turn(fabric, before.routing.lanes) && !before.routing.backbone.empty();
  // Each try is a whole repair and plan. That pays for one dead switch, and would take far too long after many losses.
  std::size_t most_cables = 0;
  for (SwitchId at : held.fabric.switches.ids())
    most_cables = std::max<std::size_t>(most_cables, held.fabric.leaving(at).size());
  const unsigned tries = is_a_repair && before.lost_cables <= most_cables ? most_variants : 0;
  unsigned& variant = site.request.options.variant;
  while (++variant <= tries && (!best || best->stages.size() > few_stages)) {
    CheckedRouting other = reroute(fabric, site.request, held.fabric, held.routing);
    if (!other.verdict.fit_to_install()) continue;
    std::optional<Update> update = plan_repair(fabric, before, other, site.inactive);
    if (!update || (best && update->stages.size() >= best->stages.size())) continue;
    best = std::move(update);
    goal = std::move(other);
  }
  return best ? std::move(*best) : plan_update(fabric, before.held(), goal.routing, site.inactive);
}

bool stays(const Held& held, const Fabric& fabric, const Routing& goal) {
  const Routing& old = held.routing;
  if (old.tables != goal.tables || old.sls != goal.sls || old.backbone != goal.backbone) return false;
  const CarriedOver carried = carry_over(held.fabric, old, fabric);
  return carried.same_fabric() && same_lanes(fabric, carried.routing.lanes, goal.lanes);
}

}  // namespace

std::optional<Update> plan_to(const Held& held, const Fabric& fabric, const Site& site, CheckedRouting& goal) {
  const bool may_find_better =
      goal.verdict.finished.transition() && !goal.verdict.transition_safe() && !goal.routing.ranks.empty();
  const Routing& now = held.stage != nullptr ? held.stage->routing() : held.routing;
  const bool is_fit = goal.routing.provenance.is_imported ? goal.verdict.passes() : goal.verdict.fit_to_install();
  if (!is_fit || now.tables.empty() || (!site.needs_plan && !may_find_better) ||
      (held.stage != nullptr && stays(held, fabric, goal.routing)))
    return std::nullopt;
  const CarriedOver before = carry_over(held.stage != nullptr ? held.stage->fabric() : held.fabric, now, fabric);
  if (!site.needs_plan && !only_loses(before)) return std::nullopt;
  return plan_reroute(held, fabric, site, before, goal);
}

Next next(const std::optional<Held>& held, const Fabric& fabric, Site site) {
  site.request = with_readings(std::move(site.request));
  if (site.adds_groups && !site.request.drain.empty())
    throw InputError("adaptive groups would lead routes over what is drained: choose one");
  Next result{held ? reroute(fabric, site.request, held->fabric, held->routing, site.keep)
                   : route_and_check(fabric, site.request)};
  if (held) result.plan = plan_to(*held, fabric, site, result.goal);
  return site.adds_groups ? Next{with_adaptive_groups(fabric, std::move(result.goal))} : std::move(result);
}

Site site_to_keep(const Fabric& fabric, const Routing& routing, RouteRequest request) {
  if (request.engine == "auto" && !routing.backbone.empty() && !lanes_by_turn(fabric, routing.lanes))
    request.engine = routing.engine;
  for (const auto& [guid, port] : routing.provenance.drained)
    request.drain.push_back(guid_text(guid) + ':' + std::to_string(port));
  request.traffic.lenient = true;
  const bool adapts = !routing.groups.empty() && request.drain.empty();
  return {.request = std::move(request), .adds_groups = adapts, .needs_plan = !adapts};
}

}  // namespace weft
