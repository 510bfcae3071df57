#pragma once

// A set of turns has no cycle exactly when the buffers can be ranked so that every turn leads to a higher rank. So any
// route whose ranks rise is safe, and engines for irregular fabrics differ only in how they rank.

#include <cstdint>
#include <vector>

#include "engines/turns/lane_plan.hpp"

namespace weft {

using Rank = std::uint32_t;
using BufferRanks = IdVector<BufferId, Rank>;  // distinct

BufferRanks ranks_from_order(const std::vector<BufferId>& lowest_first);

struct TurnOrder {
  LanePlan plan;
  Backbone escape;  // every route along it rises, which is what keeps each pair connected
  BufferRanks ranks;

  Rank rank(ChannelId channel, unsigned lane) const { return ranks[plan.buffer(channel, lane)]; }
};

}  // namespace weft
