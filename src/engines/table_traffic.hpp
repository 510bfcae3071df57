#pragma once

#include "engines/traffic.hpp"

namespace weft {

// The load of the routes to the hosts' base LIDs, as far as each of them gets.
Traffic traffic_of(const Fabric& fabric, const ForwardingTables& tables);

}  // namespace weft
