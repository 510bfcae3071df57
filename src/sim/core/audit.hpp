#pragma once

// Looks at a whole run between two windows of time.

#include "sim/core/shard.hpp"

namespace weft::sim {

// A cycle of buffers that can never empty, whatever the rest of the network does; empty if there is none.
std::vector<TracedHop> find_deadlock(const World& world);

// Counts the packets in the network, one by one. Throws std::logic_error if a packet or a credit has been lost or made
// up.
std::uint64_t audit_conservation(const World& world);

}  // namespace weft::sim
