#include "jobs/compare.hpp"

#include "check/permutations.hpp"
#include "support/stopwatch.hpp"

namespace weft {

Comparison compare_engines(Fabric fabric, const std::vector<std::string>& engines, RouteRequest request) {
  Comparison comparison{std::move(fabric), {}};
  for (const std::string& engine : engines) {
    request.engine = engine;
    Contender contender{engine};
    try {
      const Stopwatch stopwatch;
      CheckedRouting checked = route_and_check(comparison.fabric, request);
      contender.seconds = stopwatch.seconds();
      contender.engine = checked.routing.engine;
      contender.permutation_bandwidth = permutation_bandwidth(comparison.fabric, checked.routing.tables);
      contender.verdict = std::move(checked.verdict);
    } catch (const Refusal& refusal) {
      contender.refusal = refusal.what();
    }
    comparison.contenders.push_back(std::move(contender));
  }
  return comparison;
}

}  // namespace weft
