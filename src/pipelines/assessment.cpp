#include <weft/pipelines.hpp>

#include "pipelines/change.hpp"
#include "pipelines/cutover.hpp"

namespace weft {

void assess_jobs(Assessment& assessment, const ServerRules& rules) {
  assessment.jobs =
      job_speeds(assessment.fabric, assessment.checked.routing.tables, roles_of(assessment.fabric, rules).compute);
}

Assessment assess(Fabric fabric, CheckedRouting checked) {
  Assessment result{std::move(fabric), std::move(checked)};
  const Routing& routing = result.checked.routing;
  result.permutation_bandwidth = permutation_bandwidth(result.fabric, routing.tables);
  assess_jobs(result, {});
  const Verdict& verdict = result.checked.verdict;
  result.lfts_alone_unicast_safe =
      verdict.reach.lost_pairs == 0 && (routing.needs_only_tables() ? verdict.deadlock_free_all_lids()
                                                                    : safe_on_one_lane(result.fabric, routing.tables));
  result.lfts_alone_safe =
      result.lfts_alone_unicast_safe && safe_with_any_multicast_tree(result.fabric, routing.tables);
  return result;
}

Assessment assess_saved(SavedRouting saved) {
  Verdict verdict = check(saved.fabric, saved.routing);
  return assess(std::move(saved.fabric), {std::move(saved.routing), std::move(verdict)});
}

Assessment assess_cutover(const Assessment& before, SavedRouting after) {
  Fabric fabric = std::move(after.fabric);
  Routing routing = std::move(after.routing);
  const CarriedOver old = carry_over_for_cutover(before.fabric, before.checked.routing, fabric);
  Verdict verdict = check(fabric, routing, {.before = &old.held()});
  const Change change = change_between(fabric, old, routing);
  return assess(std::move(fabric), {std::move(routing), std::move(verdict), "", {}, change});
}

}  // namespace weft
