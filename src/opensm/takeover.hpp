#pragma once

// Where a plan starts when the switches hold tables that this subnet manager did not finish sending.
//
// Their forwarding tables can be read back quickly, and their lanes and multicast trees cannot. So the first stage
// sends the same entries again, with no multicast between switches and with lanes under which they have no loop.

#include <weft/formats.hpp>

#include "opensm/goal.hpp"

namespace weft::opensm {

struct Foothold {
  Routing routing;
  std::string basis;  // why it has these lanes
};

// Tables that loop on one lane, with the lanes and SLs of the engine that would have made them: the one in a state that
// has only SLs, or without a state ecube, which was the default on a torus. Nothing if they then still have a loop, or
// the switches' lanes for first hops are others.
std::optional<Routing> with_lanes_of_own_engine(const Fabric& fabric, ForwardingTables tables,
                                                const IdVector<ChannelId, SlToVl>& first_hops,
                                                const SavedRouting* state);

// `saved` and `adopted` may be null. Nothing if no lanes are known that could serve.
std::optional<Foothold> find_foothold(const Goal& goal, ForwardingTables tables, const SavedRouting* saved,
                                      const SavedRouting* adopted);

}  // namespace weft::opensm
