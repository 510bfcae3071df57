#pragma once

#include <weft/sim.hpp>

#include "sim/core/scenario.hpp"

namespace weft::sim {

// Runs a schedule with each message as a flow over the routes of the scenario's tables.
Point simulate_flows(const Scenario& scenario, const RunPlan& plan);

}  // namespace weft::sim
