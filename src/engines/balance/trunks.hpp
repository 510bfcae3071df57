#pragma once

// Routes on a tree that keep collectives apart.
//
// Each destination gets a trunk: one way from its leaf to the top, which all its senders join. Servers that follow each
// other take the way that was used longest ago, so any run of them is spread over as many ways as there are. That is
// what D-mod-k routing does by arithmetic on port numbers, and this needs neither regular ports nor a whole tree.

#include <weft/engine.hpp>

#include "engines/balance/balancer.hpp"

namespace weft {

// The hosts' base LIDs on shortest paths. Hosts that are not among the servers take what is least loaded.
Draft routed_by_trunks(const Fabric& fabric, const Shape& tree, const Servers& servers);

}  // namespace weft
