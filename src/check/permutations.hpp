#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "routing/routing.hpp"

namespace weft {

// The mean, over seeded random permutations of the hosts and over their flows, of 1 / (flows on the flow's busiest
// channel). A flow that does not arrive counts as 0.
double permutation_bandwidth(const Fabric& fabric, const ForwardingTables& tables, std::uint64_t seed = 1);

// Appends the flow's channels, or nothing if it does not arrive.
bool append_route(const Fabric& fabric, const ForwardingTables& tables, EndpointId source, EndpointId destination,
                  std::vector<ChannelId>& channels);

}  // namespace weft
