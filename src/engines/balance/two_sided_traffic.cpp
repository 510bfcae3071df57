#include "engines/balance/two_sided_traffic.hpp"

#include <algorithm>

#include <weft/threads.hpp>

namespace weft {

TwoSidedTraffic::Side::Side(const ChannelLoads& start) : traffic(start), foreign(start.routes()), seen(foreign.size()) {
  own.fill(seen);
}

void TwoSidedTraffic::run_round(const std::function<void(std::size_t, ChannelLoads&)>& work) {
  parallel_for(2, [&](std::size_t nth) {
    if (sharing_) catch_up(nth);
    Side& side = sides_.at(nth);
    work(nth, side.traffic);
    const RouteCounts& routes = side.traffic.routes();
    std::transform(routes.begin(), routes.end(), side.foreign.begin(), side.own.at(1 - last_).begin(), std::minus<>());
  });
  last_ = 1 - last_;
  sharing_ = false;
}

ChannelLoads TwoSidedTraffic::total() && {
  catch_up(0);
  return std::move(sides_[0].traffic);
}

void TwoSidedTraffic::catch_up(std::size_t side) {
  Side& mine = sides_.at(side);
  const RouteCounts& theirs = sides_.at(1 - side).own.at(last_);
  RouteCounts& news = mine.seen;
  std::transform(theirs.begin(), theirs.end(), mine.seen.begin(), news.begin(), std::minus<>());
  std::transform(news.begin(), news.end(), mine.foreign.begin(), mine.foreign.begin(), std::plus<>());
  mine.traffic.add(news);
  mine.seen = theirs;
}

}  // namespace weft
