#pragma once

#include <array>
#include <vector>

#include <weft/fabric.hpp>

namespace weft {

// Two sets of switches whose hosts' trees can be grown side by side, each blind to the other's for the moment.
using Round = std::array<std::vector<SwitchId>, 2>;

// Covers every switch with hosts. The two sides of a round share no neighbour, so they do not compete for the last
// links to their destinations, where one tree too many doubles the load.
std::vector<Round> rounds_of(const Fabric& fabric);

}  // namespace weft
