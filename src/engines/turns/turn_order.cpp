#include "engines/turns/turn_order.hpp"

namespace weft {

BufferRanks ranks_from_order(const std::vector<BufferId>& lowest_first) {
  BufferRanks ranks(lowest_first.size());
  for (Rank rank = 0; rank < lowest_first.size(); ++rank) ranks[lowest_first[rank]] = rank;
  return ranks;
}

}  // namespace weft
