#include <weft/pipelines.hpp>

namespace weft {

void assess_jobs(Assessment& assessment, const ServerRules& rules) {
  assessment.jobs =
      job_speeds(assessment.fabric, assessment.checked.routing.tables, roles_of(assessment.fabric, rules).compute);
}

Assessment assess(Fabric fabric, CheckedRouting checked) {
  Assessment result{std::move(fabric), std::move(checked)};
  const Routing& routing = result.checked.routing;
  result.loads = loads_of(result.fabric, routing);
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

}  // namespace weft
