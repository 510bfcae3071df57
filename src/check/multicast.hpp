#pragma once

#include <functional>

#include "check/dependencies.hpp"
#include "routing/routing.hpp"

namespace weft {

// Calls `visit(held, wanted)` for each dependency that the group's members cause by sending.
void each_multicast_dependency(const Fabric& fabric, const LaneMaps& lanes, const MulticastGroup& group,
                               const std::function<void(TracedHop, TracedHop)>& visit);

}  // namespace weft
