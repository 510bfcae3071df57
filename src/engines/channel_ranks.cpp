#include "engines/channel_ranks.hpp"

namespace weft {

ChannelRanks ranks_from_order(const std::vector<ChannelId>& lowest_first) {
  ChannelRanks ranks(lowest_first.size());
  for (Rank rank = 0; rank < lowest_first.size(); ++rank) ranks[lowest_first[rank]] = rank;
  return ranks;
}

}  // namespace weft
