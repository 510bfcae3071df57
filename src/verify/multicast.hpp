#pragma once

#include <functional>

#include <weft/routing.hpp>

#include "routing/dependencies.hpp"

namespace weft {

using Waits = std::function<void(TracedHop held, TracedHop wanted)>;

// Each dependency that packets to the group can cause. A switch copies them whichever port they come in on, so every
// endpoint counts as a sender, member or not.
void each_multicast_dependency(const Fabric& fabric, const LaneMaps& lanes, const MulticastGroup& group,
                               const Waits& visit);

// The same while each switch holds either routing's entries and lanes.
void each_mixed_multicast_dependency(const Fabric& fabric, const Routing& before, const Routing& after,
                                     const Waits& visit);

}  // namespace weft
