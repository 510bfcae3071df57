#pragma once

#include <weft/sim.hpp>

#include "sim/experiments/experiment.hpp"

namespace weft {

// Throws as `run_workload` would for a mistake in the traffic, but runs nothing. Returns whether it is a closed
// workload.
bool check_traffic(const Testbed& testbed, const Workload& workload);

}  // namespace weft
