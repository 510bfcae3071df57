#pragma once

#include <array>
#include <functional>

#include "engines/balance/channel_loads.hpp"

namespace weft {

// Traffic that two threads change at once, each in a copy of its own. A thread writes only its own arrays and reads the
// other's in one sweep, because cache lines are slow to pass between cores one by one.
class TwoSidedTraffic {
 public:
  explicit TwoSidedTraffic(const ChannelLoads& start) : sides_{Side(start), Side(start)} {}

  void run_round(const std::function<void(std::size_t side, ChannelLoads&)>& work);
  // From the next round on, each side sees what the other has done so far.
  void share() { sharing_ = true; }
  ChannelLoads total() &&;

 private:
  struct Side {
    explicit Side(const ChannelLoads& start);

    ChannelLoads traffic;
    RouteCounts foreign;             // the routes in `traffic` that this side did not add
    std::array<RouteCounts, 2> own;  // the rest; by turns, since the other side still reads the last round's
    RouteCounts seen;                // the other side's `own`, when last read
  };

  void catch_up(std::size_t side);

  std::array<Side, 2> sides_;
  std::size_t last_ = 0;  // which of `own` the last round wrote
  bool sharing_ = false;
};

}  // namespace weft
