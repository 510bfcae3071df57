#pragma once

// From the names in a workload to what the simulator runs.

#include "sim/experiments/experiment.hpp"

namespace weft {

sim::Pattern pattern_named(const Testbed& testbed, const Workload& workload, const std::string& name);

// Re-routes without the cable, on the lanes that the experiment has, and plans the stages.
sim::Outage outage_of(const Experiment& experiment, const std::string& cable);

}  // namespace weft
