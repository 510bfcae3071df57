#pragma once

// The dependencies of a whole routing, of its multicast trees, and of a mix of two routings.

#include "routing/dependencies.hpp"

namespace weft {

// The one VL that every packet takes after each channel, if it takes VL 0 after an endpoint and none is dropped.
// Engines have their own way to tell, which this must not rely on.
std::optional<IdVector<ChannelId, Vl>> lane_after_each_channel(const Fabric& fabric, const LaneMaps& lanes);

// The dependencies of the routes from every switch to every LID, for tables whose lanes follow from the turn alone.
// Returns nothing if the lanes are not that simple, or an entry is missing or leads nowhere.
//
// It reads each entry once and follows no route. If the result has no cycle, then no route can circle either, so every
// one ends at its LID: that proves all verdicts at once. With `may_have_holes` it proves only freedom from loops.
std::optional<Dependencies> dependencies_of_all_routes(const Fabric& fabric, const Routing& routing, unsigned vl_span,
                                                       unsigned& vls_in_use, bool may_have_holes = false);

using Waits = std::function<void(TracedHop held, TracedHop wanted)>;

// Each dependency that packets to the group can cause. A switch copies them whichever port they come in on, so every
// endpoint counts as a sender, member or not.
void each_multicast_dependency(const Fabric& fabric, const LaneMaps& lanes, const MulticastGroup& group,
                               const Waits& visit);

// The same while each switch holds either routing's entries and lanes.
void each_mixed_multicast_dependency(const Fabric& fabric, const Routing& before, const Routing& after,
                                     const Waits& visit);

// `before` may have stale LIDs.
Dependencies mixed_dependencies(const Fabric& fabric, const Routing& before, const Routing& after, Uses uses,
                                unsigned vl_span);
// The same, for a caller that has the dependencies of `after` alone.
Dependencies with_mix(Dependencies of_after, const Fabric& fabric, const Routing& before, const Routing& after,
                      Uses uses);

}  // namespace weft
