#include "pipelines/cutover.hpp"

#include <algorithm>

#include <weft/error.hpp>

#include "engines/balance/table_traffic.hpp"
#include "engines/repair/repair.hpp"
#include "pipelines/change.hpp"
#include "verify/mix.hpp"

namespace weft {

Update plan_reroute(const Fabric& fabric, const CarriedOver& before, CheckedRouting& checked,
                    const std::vector<ChannelId>& inactive) {
  Routing& goal = checked.routing;
  Update update = plan_update(fabric, before.held(), goal, inactive);
  if (update.stages.size() <= 2 || before.lost_cables == 0 || before.gained_cables || goal.ranks.empty() ||
      !goal.provenance.drained.empty())
    return update;
  constexpr float nearly = 1.08F;
  const float most_strain = nearly * traffic_of(fabric, goal.tables).peak_strain();
  // The way to that stage is planned anew, as `weft update` would, and may again be longer.
  constexpr int most_tries = 3;
  for (int attempt = 0; attempt < most_tries && update.stages.size() > 2; ++attempt) {
    const Stage& second = update.stages[1];
    if (second.covers != every_use || second.routing.backbone != goal.backbone ||
        !same_lanes_throughout(fabric, second.routing.lanes, goal.lanes) ||
        traffic_of(fabric, second.routing.tables).peak_strain() > most_strain)
      break;
    Routing sooner = goal;
    sooner.tables = second.routing.tables;
    Verdict verdict = check(fabric, sooner, {!checked.verdict.loads.routes.empty(), &before.held()});
    if (!verdict.fit_to_install()) break;
    rank_buffers(fabric, sooner);
    Update shorter = plan_update(fabric, before.held(), sooner, inactive);
    if (shorter.verdict.dropped_pairs() > update.verdict.dropped_pairs()) break;
    update = std::move(shorter);
    goal = std::move(sooner);
    checked.verdict = std::move(verdict);
    checked.change = change_between(fabric, before, goal);
  }
  return update;
}

CarriedOver carry_over_for_cutover(const Fabric& earlier, const Routing& routing, const Fabric& fabric) {
  CarriedOver old = carry_over(earlier, routing, fabric);
  if (old.shared_switches() == 0) throw InputError("the two routings share no switch: they are of different fabrics");
  return old;
}

Cutover plan_cutover(const SavedRouting& before, SavedRouting after) {
  Cutover cutover{std::move(after.fabric), {}, {}, {}, {}};
  const Fabric& fabric = cutover.fabric;
  if (!after.routing.groups.empty() || !after.routing.provenance.unknowns.empty())
    throw Refusal("the new routing is adaptive, and stages are proven for static routes only");
  CarriedOver old = carry_over_for_cutover(before.fabric, before.routing, fabric);
  if (!old.held().provenance.unknowns.empty() ||
      std::ranges::count(before.routing.provenance.assumptions, assumes_static) > 0) {
    if (old.by_lid) old.by_lid->provenance.unknowns.clear();
    cutover.assumptions.emplace_back(
        "adaptive routing is switched off first, so that the switches follow their entries");
  }
  if (old.lost_cables > fabric.channels.size() / 8)
    cutover.fabric.warnings.emplace_back(
        "the old routing was made for very different cabling, and is judged on the new");
  cutover.update = plan_update(fabric, old.held(), after.routing);
  cutover.change = change_between(fabric, old, after.routing);
  const Routing* last = nullptr;
  for (const Stage& stage : cutover.update.stages) {
    cutover.changes.push_back(
        change_between(fabric, last == nullptr ? old : carry_over(fabric, *last, fabric), stage.routing));
    last = &stage.routing;
  }
  // Steps that are safe with every packet on one VL are safe under any SLs and VLs.
  if (before.routing.lanes.is_single_lane() && after.routing.lanes.is_single_lane() &&
      cutover.update.verdict.old_loop_ends() == 0)
    return cutover;
  for (const std::string& each : before.routing.provenance.assumptions)
    cutover.assumptions.push_back("in the old routing " + each);
  for (const std::string& each : after.routing.provenance.assumptions)
    cutover.assumptions.push_back("in the new routing " + each);
  return cutover;
}

}  // namespace weft
