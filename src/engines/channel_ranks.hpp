#pragma once

// A set of turns has no cycle exactly when the channels can be ranked so that every turn leads to a higher rank. So the
// one-lane engines differ only in how they rank, and any route whose ranks rise is safe.

#include <cstdint>
#include <vector>

#include "fabric/fabric.hpp"

namespace weft {

using Rank = std::uint32_t;

// Distinct. Every switch must have a rising path to every other in its piece.
using ChannelRanks = IdVector<ChannelId, Rank>;

ChannelRanks ranks_from_order(const std::vector<ChannelId>& lowest_first);

}  // namespace weft
