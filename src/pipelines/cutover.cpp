#include "pipelines/cutover.hpp"

#include <algorithm>

#include <weft/error.hpp>

#include "engines/balance/table_traffic.hpp"
#include "engines/repair/repair.hpp"
#include "pipelines/change.hpp"
#include "update/plan.hpp"
#include "verify/mix.hpp"

namespace weft {

namespace {

// Makes `checked` the first of the stages that could be kept for good. Returns false if there is none.
bool stop_sooner(const Fabric& fabric, const CarriedOver& before, std::span<const Stage> stages, float most_strain,
                 CheckedRouting& checked) {
  const Routing& goal = checked.routing;
  for (const Stage& stage : stages) {
    if (stage.covers != every_use || stage.routing.backbone != goal.backbone ||
        !same_lanes_throughout(fabric, stage.routing.lanes, goal.lanes) ||
        traffic_of(fabric, stage.routing.tables).peak_strain() > most_strain)
      continue;
    Routing sooner = goal;
    sooner.tables = stage.routing.tables;
    Verdict verdict = check(fabric, sooner, {!checked.verdict.loads.routes.empty(), &before.held()});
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

}  // namespace

Update plan_reroute(const Fabric& fabric, const CarriedOver& before, CheckedRouting& checked, const Variants& variants,
                    const std::vector<ChannelId>& inactive) {
  if (before.lost_cables == 0 || before.gained_cables)
    return plan_update(fabric, before.held(), checked.routing, inactive);
  constexpr std::size_t few_stages = 8;
  constexpr unsigned most_variants = 24;
  std::optional<Update> best = plan_repair(fabric, before, checked, inactive);
  const bool is_a_repair = variants && !checked.routing.ranks.empty() && lanes_by_turn(fabric, before.routing.lanes) &&
                           !before.routing.backbone.empty();
  for (unsigned variant = 1; is_a_repair && variant <= most_variants && (!best || best->stages.size() > few_stages);
       ++variant) {
    CheckedRouting other = variants(variant);
    if (!other.verdict.fit_to_install()) continue;
    std::optional<Update> update = plan_repair(fabric, before, other, inactive);
    if (!update || (best && update->stages.size() >= best->stages.size())) continue;
    best = std::move(update);
    checked = std::move(other);
  }
  return best ? std::move(*best) : plan_update(fabric, before.held(), checked.routing, inactive);
}

CheckedRouting reroute_as_planned(const Fabric& fabric, const RouteRequest& request, const Fabric& earlier,
                                  const Routing& routing) {
  const auto variants = [&](unsigned variant) {
    RouteRequest other = request;
    other.options.variant = variant;
    return reroute(fabric, other, earlier, routing);
  };
  CheckedRouting checked = variants(0);
  if (checked.verdict.finished.transition() && checked.verdict.fit_to_install() && !checked.verdict.transition_safe()) {
    const CarriedOver before = carry_over(earlier, routing, fabric);
    if (before.lost_cables > 0 && !before.gained_cables && !checked.routing.ranks.empty())
      plan_reroute(fabric, before, checked, variants);
  }
  return checked;
}

CarriedOver carry_over_for_cutover(const Fabric& earlier, const Routing& routing, const Fabric& fabric) {
  CarriedOver old = carry_over(earlier, routing, fabric);
  if (old.shared_switches() == 0) throw InputError("the two routings share no switch: they are of different fabrics");
  return old;
}

Cutover plan_cutover(const SavedRouting& before, SavedRouting after) {
  Cutover cutover{std::move(after.fabric), {}, {}, {}, check(before.fabric, before.routing)};
  const Fabric& fabric = cutover.fabric;
  cutover.of_new = check(fabric, after.routing);
  CarriedOver old = carry_over_for_cutover(before.fabric, before.routing, fabric);
  cutover.change = change_between(fabric, old, after.routing);
  for (const Verdict* verdict : {&cutover.of_old, &cutover.of_new}) {
    if (verdict->standing() == Standing::unchecked) cutover.knowledge.add(verdict->knowledge);
  }
  if (cutover.knowledge.overall() == Certainty::unknown) return cutover;
  if (!after.routing.groups.empty())
    throw Refusal("the new routing is adaptive, and stages are proven for static routes only");
  if (!before.routing.groups.empty()) {
    old.by_lid->provenance.knowledge = before.routing.provenance.knowledge;
    cutover.knowledge.assume(Part::groups,
                             "adaptive routing, hash-based forwarding and self-healing are switched off first, so that "
                             "the switches follow their entries");
  }
  if (old.lost_cables > fabric.channels.size() / 8)
    cutover.fabric.warnings.emplace_back(
        "the old routing was made for very different cabling, and is judged on the new");
  cutover.update = plan_update(fabric, old.held(), after.routing);
  cutover.knowledge.add(cutover.update.verdict.knowledge());
  const Routing* last = nullptr;
  for (const Stage& stage : cutover.update.stages) {
    cutover.changes.push_back(
        change_between(fabric, last == nullptr ? old : carry_over(fabric, *last, fabric), stage.routing));
    last = &stage.routing;
  }
  return cutover;
}

Standing Cutover::standing() const {
  if (!update.verdict.proven()) return Standing::unchecked;
  if (!update.verdict.hitless()) return Standing::refuted;
  return knowledge.overall() == Certainty::known ? Standing::proven : Standing::assumed;
}

}  // namespace weft
