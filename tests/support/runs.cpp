#include "support/runs.hpp"

#include <weft/text.hpp>

namespace weft::test {

Experiment experiment_for(const std::string& source, const std::string& routing, const std::string& preset,
                          const std::string& changes, ExperimentPlan plan) {
  plan.model = preset;
  for (std::string_view change : split(changes, ' ')) plan.changes.push_back(parse_assignment(change, "test"));
  Fabric fabric = open_source(source, routing, plan);
  return {std::move(fabric), std::move(plan)};
}

sim::Point run_point(const Experiment& experiment, const std::string& traffic, double load, std::uint64_t warmup,
                     std::uint64_t cycles, std::uint64_t seed) {
  return run_workload(experiment,
                      {.traffic = traffic, .loads = {load}, .warmup = warmup, .cycles = cycles, .seed = seed})
      .points.front();
}

}  // namespace weft::test
