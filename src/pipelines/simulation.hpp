#pragma once

#include <weft/sim.hpp>

#include "pipelines/experiment.hpp"

namespace weft {

// `0.3`, `0.1:0.9:0.2`, or several of those apart by commas.
std::vector<double> parse_loads(std::string_view text);

// The PATH of a traffic such as file:PATH; empty if it reads none.
std::string file_of_traffic(std::string_view traffic);

// Throws as `run_workload` would for a mistake in the traffic, but runs nothing. Returns whether it is a closed
// workload.
bool check_traffic(const Site& site, const Workload& workload);

}  // namespace weft
