#pragma once

// What switches can tell about congestion, and what they do about it.

#include "sim/core/shard_state.hpp"

namespace weft::sim {

// In flits.
std::int32_t backlog_of(const ShardState& shard, PortId id);
// The way that a switch with adaptive groups takes. Ties fall at random.
Port emptiest_in_group(ShardState& shard, const Packet& packet, SwitchId at, Port in);
PortReport update_report(ShardState& shard, PortId id);
void survey(ShardState& shard);
void mark_if_congested(ShardState& shard, Packet& packet, LaneRef out);

}  // namespace weft::sim
