#pragma once

#include <weft/routing.hpp>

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

}  // namespace weft
