#pragma once

#include "check/trace.hpp"
#include "sim/policy.hpp"

namespace weft::sim {

// Follows every route that the policy may take, and returns a cycle of buffers that wait for each other; empty if there
// is none. Throws Refusal if it takes a port with no cable to a switch, or a lane that it has not declared.
std::vector<TracedHop> find_policy_loop(const Fabric& fabric, const Policy& policy);

}  // namespace weft::sim
