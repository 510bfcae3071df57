#include "pipelines/compare.hpp"

#include <weft/analysis.hpp>
#include <weft/formats.hpp>
#include <weft/verify.hpp>

#include <algorithm>
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace weft {

Comparison compare_engines(Fabric fabric, const std::vector<std::string>& folders,
                           const std::vector<std::string>& engines, RouteRequest request, const JobRequest& job) {
  Comparison comparison{std::move(fabric), {}};
  const ServerRules rules = server_rules(request.traffic);
  const Servers servers = roles_of(comparison.fabric, rules).compute;
  for (const std::string& folder : folders) {
    const auto [own, routing] = load_routing_on(comparison.fabric, folder);
    for (const std::string& warning : own.warnings) add_once(comparison.fabric.warnings, warning);
    if (!routing.remark.empty()) comparison.fabric.warnings.push_back(printable(folder) + ": " + routing.remark);
    comparison.contenders.push_back({printable(folder), routing.engine, check(own, routing), "",
                                     permutation_bandwidth(own, routing.tables), load_of_job(own, routing, job),
                                     std::nullopt, job_speeds(own, routing.tables, roles_of(own, rules).compute)});
  }
  for (const std::string& engine : engines) {
    request.engine = engine;
    Contender contender{engine};
    try {
      const Stopwatch stopwatch;
      CheckedRouting checked = route_and_check(comparison.fabric, request);
      contender.seconds = stopwatch.seconds();
      contender.engine = checked.routing.engine;
      contender.permutation_bandwidth = permutation_bandwidth(comparison.fabric, checked.routing.tables);
      contender.job = load_of_job(comparison.fabric, checked.routing, job);
      contender.jobs = job_speeds(comparison.fabric, checked.routing.tables, servers);
      for (const std::string& warning : checked.warnings) add_once(comparison.fabric.warnings, warning);
      contender.verdict = std::move(checked.verdict);
    } catch (const Refusal& refusal) {
      contender.refusal = refusal.what();
    }
    comparison.contenders.push_back(std::move(contender));
  }
  return comparison;
}

}  // namespace weft
