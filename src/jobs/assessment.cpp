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

Assessment assess_folder(const std::string& folder) {
  auto [fabric, routing] = load_routing_folder(folder);
  Verdict verdict = check(fabric, routing);
  return assess(std::move(fabric), {std::move(routing), std::move(verdict)});
}

}  // namespace weft
