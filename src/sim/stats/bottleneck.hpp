#pragma once

#include <weft/sim.hpp>
#include "sim/core/scenario.hpp"

namespace weft::sim {

// Working out the demand takes time for each pair of hosts.
inline constexpr std::size_t most_hosts_with_demand = 20'000;

// The offered load that fills the first link, worked out from the routes and not from a run. Of an adaptive routing or
// a program's own policy it counts only the links to hosts. Nothing if the fabric is too large or the workload closed.
std::optional<double> bottleneck_load(const Scenario& scenario, const Pattern& traffic);

// `work` is how many times a channel may be looked at. Nothing if that is too few for one pass, or as above.
std::optional<Ceiling> ceiling_of(const Scenario& scenario, const Pattern& traffic, double work);

}  // namespace weft::sim
