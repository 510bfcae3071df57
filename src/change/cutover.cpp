// Between two routings that are both given.

#include "change/change.hpp"

namespace weft {
namespace {

CarriedOver carry_over_for_cutover(const Assessment& before, const Fabric& fabric) {
  CarriedOver old = carry_over(before.fabric, before.checked.routing, fabric);
  if (old.shared_switches() == 0) throw InputError("the two routings share no switch: they are of different fabrics");
  return old;
}

}  // namespace

Assessment assess_cutover(const Assessment& before, SavedRouting after) {
  const CarriedOver old = carry_over_for_cutover(before, after.fabric);
  Verdict verdict = check(after.fabric, after.routing, {.before = &old.held()});
  const Change change = change_between(after.fabric, old, after.routing);
  return assess(std::move(after.fabric), {std::move(after.routing), std::move(verdict), "", {}, change});
}

Cutover plan_cutover(SavedRouting before, SavedRouting after) {
  Cutover cutover{assess_saved(std::move(before)), assess_saved(std::move(after)), {}};
  Fabric& fabric = cutover.after.fabric;
  const Routing& held = cutover.before.checked.routing;
  const Routing& goal = cutover.after.checked.routing;
  CarriedOver old = carry_over_for_cutover(cutover.before, fabric);
  cutover.change = change_between(fabric, old, goal);
  for (const Verdict* verdict : {&cutover.before.checked.verdict, &cutover.after.checked.verdict}) {
    if (verdict->standing() == Standing::unchecked) cutover.knowledge.add(verdict->knowledge);
  }
  if (cutover.knowledge.overall() == Certainty::unknown) return cutover;
  if (!goal.groups.empty()) throw Refusal("the new routing is adaptive, and stages are proven for static routes only");
  if (!held.groups.empty()) {
    old.by_lid->provenance.knowledge = held.provenance.knowledge;
    cutover.knowledge.assume(Part::groups,
                             "adaptive routing, hash-based forwarding and self-healing are switched off first, so that "
                             "the switches follow their entries");
  }
  if (old.lost_cables > fabric.channels.size() / 8)
    fabric.warnings.emplace_back("the old routing was made for very different cabling, and is judged on the new");
  cutover.update = plan_update(fabric, old.held(), goal);
  cutover.knowledge.add(cutover.update.verdict.knowledge());
  cutover.cost = cost_of(cutover.update.stages);
  const Routing* last = nullptr;
  for (const Proven<Stage>& stage : cutover.update.stages) {
    cutover.changes.push_back(
        change_between(fabric, last == nullptr ? old : carry_over(fabric, *last, fabric), stage.routing()));
    last = &stage.routing();
  }
  return cutover;
}

Standing Cutover::standing() const {
  if (!update.verdict.proven()) return Standing::unchecked;
  if (!update.verdict.hitless()) return Standing::refuted;
  return knowledge.overall() == Certainty::known ? Standing::proven : Standing::assumed;
}

}  // namespace weft
