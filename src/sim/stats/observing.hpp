#pragma once

// What is recorded about single packets, away from the fast path.

#include "sim/core/shard_state.hpp"

namespace weft::sim {

void observe_hop(ShardState& shard, Packet& packet, LaneRef out);
void observe_class(ShardState& shard, const Packet& packet, Tick arrival);

}  // namespace weft::sim
