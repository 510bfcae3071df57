#pragma once

#include "engines/balance/channel_loads.hpp"

namespace weft {

// The load of the routes to the hosts' base LIDs, as far as each of them gets.
ChannelLoads traffic_of(const Fabric& fabric, const ForwardingTables& tables, const Demand& demand = {});

}  // namespace weft
