#pragma once

#include <weft/sim.hpp>

#include "sim/core/scenario.hpp"

namespace weft::sim {

// One run: warm-up, measurement and drain. The result does not depend on the number of threads.
Point simulate(const Scenario& scenario, const RunPlan& plan);

inline constexpr double search_precision = 0.01;

// Runs full load and then halves the interval, until the highest steady load is known within 1%. Sorted by load.
std::vector<Point> search_saturation(const Scenario& scenario, RunPlan plan);

}  // namespace weft::sim
