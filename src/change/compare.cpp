#include <weft/pipelines.hpp>

#include <algorithm>

namespace weft {

Comparison compare_engines(Fabric fabric, const std::vector<std::string>& folders,
                           const std::vector<std::string>& engines, RouteRequest request, const JobRequest& job,
                           const Progress& progress) {
  Comparison comparison{std::move(fabric), {}};
  const ServerRules rules = server_rules(request.traffic);
  const auto measure = [&](Contender& contender, const Fabric& own, CheckedRouting checked) {
    const Routing& routing = checked.routing;
    contender.engine = routing.engine;
    contender.verdict = std::move(checked.verdict);
    contender.loads = loads_of(own, routing);
    contender.permutation_bandwidth = permutation_bandwidth(own, routing.tables);
    contender.jobs = job_speeds(own, routing.tables, roles_of(own, rules).compute);
    contender.job = load_of_job(own, routing, job);
    for (const std::string& warning : checked.warnings) add_once(comparison.fabric.warnings, warning);
  };
  for (const std::string& folder : folders) {
    const auto [own, routing] = load_routing_on(comparison.fabric, folder);
    for (const std::string& warning : own.warnings) add_once(comparison.fabric.warnings, warning);
    if (!routing.remark.empty()) comparison.fabric.warnings.push_back(printable(folder) + ": " + routing.remark);
    measure(comparison.contenders.emplace_back(Contender{printable(folder)}), own, {routing, check(own, routing)});
  }
  for (const std::string& engine : engines) {
    request.engine = engine;
    Contender contender{engine};
    try {
      const Stopwatch stopwatch;
      CheckedRouting checked = route_and_check(comparison.fabric, request);
      contender.seconds = stopwatch.seconds();
      measure(contender, comparison.fabric, std::move(checked));
    } catch (const Refusal& refusal) {
      contender.refusal = refusal.what();
    }
    comparison.contenders.push_back(std::move(contender));
    if (progress) progress(comparison.contenders.size() - folders.size(), engines.size());
  }
  return comparison;
}

}  // namespace weft
