#pragma once

// What switches can tell about congestion, and what they do about it.

#include "sim/core/shard_state.hpp"

namespace weft::sim {

// In flits.
std::int32_t backlog_of(const ShardState& shard, PortId id);
PortReport update_report(ShardState& shard, PortId id);
void survey(ShardState& shard);
void mark_if_congested(ShardState& shard, Packet& packet, LaneRef out);

}  // namespace weft::sim
