#pragma once

#include <weft/policy.hpp>

#include "routing/dependencies.hpp"

namespace weft::sim {

// Follows every route that the policy may take. Throws Refusal if it takes a port with no cable to a switch or a lane
// that it has not declared, or has too many choices to try.
Dependencies policy_dependencies(const Fabric& fabric, const Policy& policy);

// Throws Refusal if the step makes a packet wait in a way that the proof does not have.
void require_proven(const Fabric& fabric, const Dependencies& proof, const Junction& junction, const Step& step);

}  // namespace weft::sim
