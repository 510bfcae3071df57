#include <algorithm>

#include "change/change.hpp"
#include "engines/repair/repair.hpp"

namespace weft {
namespace {

bool uses_drained_cables(const Fabric& fabric, const ForwardingTables& tables, const DrainedCables& drained) {
  for (const auto& [guid, port] : drained) {
    const Channel& channel = fabric.channels[fabric.channel_at(find_switch(fabric, guid), port)];
    for (TargetId target : fabric.owner.ids()) {
      if (tables.port(channel.from, target) == port || tables.port(channel.to, target) == channel.to_port) return true;
    }
  }
  return false;
}

// Makes `checked` the first of the stages that could be kept for good. Returns false if there is none.
bool stop_sooner(const Fabric& fabric, const CarriedOver& before, std::span<const Stage> stages, float most_strain,
                 CheckedRouting& checked) {
  const Routing& goal = checked.routing;
  for (const Stage& stage : stages) {
    if (stage.covers != every_use || stage.routing.backbone != goal.backbone ||
        !same_lanes(fabric, stage.routing.lanes, goal.lanes) ||
        uses_drained_cables(fabric, stage.routing.tables, goal.provenance.drained) ||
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
std::optional<Update> plan_repair(const Fabric& fabric, const CarriedOver& before, DirectWay way,
                                  CheckedRouting& checked, const std::vector<ChannelId>& inactive) {
  if (!checked.routing.ranks.empty() && (!way.arrives || way.stages.size() > 2)) {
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

constexpr std::size_t few_stages = 8;

// 0 if the plan is as gentle as a repair should be, and else more the longer it is.
std::size_t harshness(const Update& update) {
  constexpr std::size_t most_cuts = 2;
  constexpr double most_crowding = 1.5;
  const PlanCost cost = cost_of(update.stages);
  const std::size_t cuts = cost.count(&PlanCost::OfStage::cuts_multicast);
  const bool crowds =
      static_cast<double>(cost.max_load()) > most_crowding * static_cast<double>(cost.stages.back().max_load);
  return cost.stages.size() <= gentle_stages && cuts <= most_cuts && !crowds ? 0 : 2 * cost.stages.size() + cuts;
}

// It may change the goal for one that is quicker to reach. The last stages of a repair often only tidy up, so it ends
// at the first that serves every LID with nearly the same load. If that still takes long, it tries other repairs.
Update plan_after_loss(const Held& held, const Fabric& fabric, Site site, const CarriedOver& before, DirectWay way,
                       CheckedRouting& goal) {
  constexpr unsigned most_variants = 24;
  std::optional<Update> best = plan_repair(fabric, before, std::move(way), goal, site.inactive);
  const bool is_a_repair = site.keep == Keep::entries && !goal.routing.ranks.empty() &&
                           lanes_by_turn(fabric, before.routing.lanes) && !before.routing.backbone.empty();
  // Each try is a whole repair and plan. That pays for one dead switch, and would take far too long after many losses.
  std::size_t most_cables = 0;
  for (SwitchId at : held.fabric.switches.ids())
    most_cables = std::max<std::size_t>(most_cables, held.fabric.leaving(at).size());
  const unsigned tries = is_a_repair && before.lost_cables <= most_cables ? most_variants : 0;
  const unsigned cheap_tries = Budget(fabric, site.request.options.effort).passes(steps::restarting, 0, tries);
  for (unsigned variant = 1; variant <= tries; ++variant) {
    if (best && best->stages.size() <= few_stages && (variant > cheap_tries || harshness(*best) == 0)) break;
    site.request.options.variant = variant;
    CheckedRouting other = reroute(fabric, site.request, held.fabric, held.routing);
    if (!other.verdict.fit_to_install()) continue;
    std::optional<Update> update = plan_repair(
        fabric, before, direct_way(fabric, before.held(), other.routing, site.inactive), other, site.inactive);
    if (!update || (best && harshness(*update) >= harshness(*best))) continue;
    best = std::move(update);
    goal = std::move(other);
  }
  if (best) return std::move(*best);
  Update plan = plan_update(fabric, before.held(), goal.routing, site.inactive);
  if (plan.verdict.hitless() || site.keep != Keep::entries || !site.request.drain.empty()) return plan;
  // Worse balance is better than a dropped pair.
  Routing patched = extended(held.fabric, held.routing, fabric);
  Verdict verdict = check(fabric, patched, {&before.held()});
  if (!verdict.fit_to_install() || cuts_multicast(fabric, patched) ||
      (goal.verdict.mixed_sl_safe() && !verdict.mixed_sl_safe() && site.request.engine == "auto"))
    return plan;
  Update gentler = plan_update(fabric, before.held(), patched, site.inactive);
  if (!gentler.verdict.hitless()) return plan;
  rank_buffers(fabric, patched);
  const Change change = change_between(fabric, before, patched);
  goal = {std::move(patched), std::move(verdict), goal.reason, goal.warnings, change};
  return gentler;
}

bool stays(const Held& held, const Fabric& fabric, const Routing& goal) {
  const Routing& old = held.routing;
  if (old.tables != goal.tables || old.sls != goal.sls || old.backbone != goal.backbone) return false;
  const CarriedOver carried = carry_over(held.fabric, old, fabric);
  return carried.same_fabric() && same_lanes(fabric, carried.routing.lanes, goal.lanes);
}

// A cable that the stage does not know comes up only once both its ends hold the next, so old entries never use it.
void forget_new_cables(const Fabric& fabric, const std::vector<ChannelId>& inactive, CarriedOver& before) {
  for (ChannelId id : inactive) {
    if (before.known_channel[id]) continue;
    ForwardingTables& tables = before.by_lid->tables;
    for (TargetId target : tables.targets()) {
      if (tables.port(fabric.channels[id].from, target) == fabric.exit_ports[id])
        tables.set(fabric.channels[id].from, target, no_route);
    }
  }
}

}  // namespace

CarriedOver carry_over_live(const Fabric& earlier, const Routing& routing, const Fabric& fabric,
                            const std::vector<ChannelId>& inactive) {
  CarriedOver before = carry_over(earlier, routing, fabric);
  forget_new_cables(fabric, inactive, before);
  return before;
}

Next plan_to(const Held& held, const Fabric& fabric, const Site& site, CheckedRouting goal) {
  const bool may_find_better =
      goal.verdict.finished.transition() && !goal.verdict.transition_safe() && !goal.routing.ranks.empty();
  const Routing& now = held.stage != nullptr ? held.stage->routing() : held.routing;
  const Fabric& earlier = held.stage != nullptr ? held.stage->fabric() : held.fabric;
  const bool is_fit = goal.routing.provenance.is_imported ? goal.verdict.passes() : goal.verdict.fit_to_install();
  if (!is_fit || now.tables.empty() || (!site.needs_plan && !may_find_better) ||
      (held.stage != nullptr && !held.is_off_plan && stays(held, fabric, goal.routing)))
    return {std::move(goal)};
  CarriedOver before = carry_over_live(earlier, now, fabric, site.inactive);
  if (held.is_off_plan) before.lost_cables = carry_over(held.fabric, {}, fabric).lost_cables;
  const bool drains_more = goal.routing.provenance.drained.size() > held.routing.provenance.drained.size();
  if (!only_loses(before) && (!drains_more || before.gained_cables)) {
    if (!site.needs_plan) return {std::move(goal)};
    Update plan = plan_update(fabric, before.held(), goal.routing, site.inactive);
    return {std::move(goal), std::move(plan)};
  }
  DirectWay way = direct_way(fabric, before.held(), goal.routing, site.inactive);
  if (site.cannot_wait && !drains_more && !way.stages.empty() && (!way.arrives || way.stages.size() > few_stages)) {
    way.stages.resize(1);
    Update first = prove_update(fabric, before.held(), std::move(way.stages));
    return {std::move(goal), std::move(first), true};
  }
  Update plan = plan_after_loss(held, fabric, site, before, std::move(way), goal);
  return {std::move(goal), std::move(plan)};
}

Next next(const std::optional<Held>& held, const Fabric& fabric, Site site) {
  site.request = with_readings(std::move(site.request));
  if (site.adds_groups && !site.request.drain.empty())
    throw InputError("adaptive groups would lead routes over what is drained: choose one");
  Next result{held ? reroute(fabric, site.request, held->fabric, held->routing, site.keep)
                   : route_and_check(fabric, site.request)};
  if (held) result = plan_to(*held, fabric, site, std::move(result.goal));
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
