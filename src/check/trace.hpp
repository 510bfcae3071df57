#pragma once

#include <optional>
#include <vector>

#include "check/verdict.hpp"
#include "routing/routing.hpp"

namespace weft {

struct Trace {
  std::vector<TracedHop> hops;
  std::optional<Loss> loss;
};

// Follows one packet hop by hop. A forwarding loop is followed far enough to show every dependency on it.
Trace trace(const Fabric& fabric, const Routing& routing, EndpointId source, TargetId target, Sl sl);

}  // namespace weft
