#include "jobs/assessment.hpp"

#include "check/check.hpp"
#include "check/permutations.hpp"
#include "formats/routing_folder.hpp"

namespace weft {

Assessment assess(Fabric fabric, CheckedRouting checked) {
  Assessment result{std::move(fabric), std::move(checked)};
  const Routing& routing = result.checked.routing;
  result.permutation_bandwidth = permutation_bandwidth(result.fabric, routing.tables);
  result.lfts_alone_safe = routing.needs_only_tables() ? result.checked.verdict.deadlock_free_all_lids()
                                                       : safe_on_one_lane(result.fabric, routing.tables);
  return result;
}

Assessment assess_saved(SavedRouting saved) {
  Verdict verdict = check(saved.fabric, saved.routing);
  return assess(std::move(saved.fabric), {std::move(saved.routing), std::move(verdict)});
}

Assessment assess_cutover(const Assessment& before, SavedRouting after) {
  Fabric fabric = std::move(after.fabric);
  Routing routing = std::move(after.routing);
  const CarriedOver old = carry_over(before.fabric, before.checked.routing, fabric);
  if (std::count(old.known_switch.begin(), old.known_switch.end(), true) == 0)
    throw InputError("the two routings share no switch: they are of different fabrics");
  Verdict verdict = check(fabric, routing, {.before = &old.routing});
  const Change change = change_between(fabric, old, routing);
  CheckedRouting checked{std::move(routing), std::move(verdict), "", {}, change};
  if (change.moved_lids > 0)
    checked.warnings.emplace_back(
        "some ports have another LID; entries are matched by port, so the switches will see more changes than are "
        "counted");
  return assess(std::move(fabric), std::move(checked));
}

}  // namespace weft
