#include "support/runs.hpp"

#include "support/text.hpp"

namespace weft::test {

ExperimentRequest request_for(const std::string& source, const std::string& routing, const std::string& preset,
                              const std::string& changes) {
  ExperimentRequest request{source, routing};
  request.model.preset = preset;
  for (std::string_view change : split(changes, ' ')) request.model.changes.push_back(parse_assignment(change, "test"));
  return request;
}

sim::Point run_point(const Experiment& experiment, const std::string& traffic, double load, std::uint64_t warmup,
                     std::uint64_t cycles, std::uint64_t seed) {
  return run_workload(experiment,
                      {.traffic = traffic, .loads = {load}, .warmup = warmup, .cycles = cycles, .seed = seed})
      .points.front();
}

}  // namespace weft::test
