#pragma once

#include <weft/engine.hpp>

namespace weft {

enum class BufferId : std::uint32_t {};  // one lane of one channel

inline constexpr unsigned most_planned_lanes = 8;

struct LanePlan {
  unsigned lanes = 1;
  IdVector<ChannelId, Vl> after;  // the lane of the hop that follows each channel

  BufferId buffer(ChannelId channel, unsigned lane) const { return BufferId{raw(channel) * lanes + lane}; }
  std::size_t buffer_count() const { return after.size() * lanes; }
};

LanePlan plan_lanes(const Fabric& fabric, const std::function<unsigned(ChannelId)>& lane_after);
LanePlan one_lane(const Fabric& fabric);
// Lane 1 follows a global link.
LanePlan lanes_after_global_links(const Fabric& fabric, const Shape& dragonfly);

LaneMaps map_lanes(const Fabric& fabric, const LanePlan& plan);

using Rank = std::uint32_t;
using BufferRanks = IdVector<BufferId, Rank>;  // distinct

BufferRanks ranks_from_order(const std::vector<BufferId>& lowest_first);

struct TurnOrder {
  LanePlan plan;
  Backbone escape;  // every route along it rises, which is what keeps each pair connected
  BufferRanks ranks;

  Rank rank(ChannelId channel, unsigned lane) const { return ranks[plan.buffer(channel, lane)]; }
};

// All switches, those likely to make a good root first.
std::vector<SwitchId> promising_roots(const Fabric& fabric, Random random);

// Grows from `roots[first]`, and in other pieces from the roots after it. `tier` sorts the channels from parent to
// child: the tree takes those of the lowest tier first, and breadth first within a tier.
using ChannelTier = std::function<unsigned(ChannelId)>;
Backbone grow_tree(const Fabric& fabric, const std::vector<SwitchId>& roots, std::size_t first,
                   const ChannelTier& tier);

// A switch with hosts adopts children only once no switch without hosts can.
Backbone grow_escape_tree(const Fabric& fabric, const std::vector<SwitchId>& roots, std::size_t first);

}  // namespace weft
