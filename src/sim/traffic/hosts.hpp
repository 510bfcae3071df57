#pragma once

// The hosts of one shard: they draw packets, send them when there is room, and answer those that arrive.

#include "sim/core/shard_state.hpp"

namespace weft::sim {

void start_hosts(ShardState& shard);
void run_host(ShardState& shard, PortId id);
void deliver(ShardState& shard, PacketId id);

}  // namespace weft::sim
