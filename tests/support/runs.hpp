#pragma once

#include "sim/experiments/experiment.hpp"

namespace weft::test {

// `changes` are `key=value` words. They come after those of the plan.
Experiment experiment_for(const std::string& source, const std::string& routing, const std::string& preset = "ib",
                          const std::string& changes = "", ExperimentPlan plan = {});

sim::Point run_point(const Experiment& experiment, const std::string& traffic, double load, std::uint64_t warmup,
                     std::uint64_t cycles, std::uint64_t seed = 1);

}  // namespace weft::test
