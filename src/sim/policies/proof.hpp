#pragma once

#include <weft/policy.hpp>

#include "verify/dependencies.hpp"

namespace weft::sim {

// Follows every route that the policy may take. Throws Refusal if it takes a port with no cable to a switch or a lane
// that it has not declared, or has too many choices to try.
Dependencies policy_dependencies(const Fabric& fabric, const Policy& policy);

// A cycle among those; empty if there is none.
std::vector<TracedHop> find_policy_loop(const Fabric& fabric, const Policy& policy);

// Throws Refusal if the step makes a packet wait in a way that the proof does not have.
void require_proven(const Fabric& fabric, const Dependencies& proof, const Junction& junction, const Step& step);

}  // namespace weft::sim
