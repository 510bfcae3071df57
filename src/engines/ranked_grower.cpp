#include "engines/ranked_grower.hpp"

#include <algorithm>
#include <stdexcept>

namespace weft {

RankedGrower::RankedGrower(const Fabric& fabric, const ChannelRanks& ranks)
    : fabric_(fabric),
      ranks_(ranks),
      pieces_(fabric.piece_count),
      best_offer_(fabric.switches.size()),
      offered_(fabric.switches.size()),
      cost_(fabric.switches.size()),
      leave_rank_(fabric.switches.size()),
      flows_(fabric),
      came_by_(fabric.channels.size(), no_id<ChannelId>) {
  for (const Channel& out : fabric.channels) arrivals_.add({out.to, out.reverse, ranks[out.reverse]});
  for (SwitchId at : fabric.switches.ids()) pieces_[fabric.switches[at].piece].push_back(at);
}

void RankedGrower::start() {
  std::fill(best_offer_.begin(), best_offer_.end(), unreached);
  std::fill(leave_rank_.begin(), leave_rank_.end(), 0);
  best_offer_[home_] = -1;
  cost_[home_] = 0;
  leave_rank_[home_] = any_rank;
}

void RankedGrower::join(SwitchId at, ChannelId channel, float cost, Tree& tree) {
  tree[at] = channel;
  best_offer_[at] = -1;
  cost_[at] = cost;
  leave_rank_[at] = ranks_[channel];
}

void RankedGrower::offer_onward(SwitchId at, const Traffic& traffic) {
  const Rank below = leave_rank_[at];
  const float here = cost_[at];
  for (ChannelId out : fabric_.leaving(at)) {
    const Arrival& arrival = arrivals_[out];
    const float cost = here + traffic.cost(arrival.channel);
    // One branch for both conditions, since it is mostly false while each alone is a coin toss.
    if ((static_cast<unsigned>(arrival.rank < below) & static_cast<unsigned>(cost < best_offer_[arrival.from])) == 0)
      continue;
    best_offer_[arrival.from] = cost;
    offered_[arrival.from] = arrival.channel;
    offers_.push(cost, arrival.from);
  }
}

void RankedGrower::grow(const Traffic& traffic, Tree& tree) {
  start();
  std::fill(tree.begin(), tree.end(), no_id<ChannelId>);
  offer_onward(home_, traffic);
  attach_the_rest(traffic, tree);
}

bool RankedGrower::rises_everywhere(const Tree& tree) const {
  return std::all_of(tree.begin(), tree.end(), [&](ChannelId channel) {
    if (channel == no_id<ChannelId>) return true;
    const ChannelId onward = tree[arrivals_[channel].from];
    return onward == no_id<ChannelId> || ranks_[channel] < ranks_[onward];
  });
}

void RankedGrower::mend(const Traffic& traffic, const Flows& flows, Tree& tree) {
  start();
  const std::span<const SwitchId> order = flows.farthest_first();
  for (auto at = order.rbegin(); at != order.rend(); ++at) {
    const ChannelId channel = std::exchange(tree[*at], no_id<ChannelId>);
    const SwitchId to = arrivals_[channel].from;
    if (ranks_[channel] < leave_rank_[to]) join(*at, channel, cost_[to] + traffic.cost(channel), tree);
  }
  for (SwitchId at : pieces_[fabric_.switches[home_].piece]) {
    if (joined(at)) continue;
    for (ChannelId channel : fabric_.leaving(at)) {
      const SwitchId to = arrivals_[channel].from;
      if (ranks_[channel] >= leave_rank_[to] || cost_[to] + traffic.cost(channel) >= best_offer_[at]) continue;
      best_offer_[at] = cost_[to] + traffic.cost(channel);
      offered_[at] = channel;
    }
    if (best_offer_[at] != unreached) offers_.push(best_offer_[at], at);
  }
  attach_the_rest(traffic, tree);
}

void RankedGrower::attach_the_rest(const Traffic& traffic, Tree& tree) {
  const auto take_offers = [&] {
    while (!offers_.empty()) {
      const auto [cost, at] = offers_.pop();
      if (joined(at)) continue;
      join(at, offered_[at], cost, tree);
      offer_onward(at, traffic);
    }
  };
  take_offers();
  bool flows_known = false;
  for (SwitchId at : pieces_[fabric_.switches[home_].piece]) {
    if (joined(at)) continue;
    if (!std::exchange(flows_known, true)) flows_.follow(tree);
    rescue(at, traffic, tree);
    take_offers();
  }
}

// Returns the last channel of the cheapest rising path into the tree; `came_by_` leads back from it. A switch that is
// pointed elsewhere takes its routes along, so they weigh on the choice.
ChannelId RankedGrower::search_forwards(SwitchId stranded, const Traffic& traffic) {
  const auto try_from = [&](SwitchId at, ChannelId in, float spent) {
    const float routes = joined(at) ? static_cast<float>(flows_[at]) : 0;
    for (ChannelId out : fabric_.leaving(at)) {
      const SwitchId to = arrivals_[out].from;
      if (to == at || came_by_[out] != no_id<ChannelId> || (at != stranded && ranks_[out] < ranks_[in])) continue;
      if (to == stranded) continue;
      came_by_[out] = at == stranded ? out : in;
      tried_.push_back(out);
      const float rest = ranks_[out] < leave_rank_[to] ? cost_[to] : 0;
      trials_.push(spent + (traffic.cost(out) + rest) * (1 + routes), out);
    }
  };
  trials_.clear();
  try_from(stranded, no_id<ChannelId>, 0);
  while (!trials_.empty()) {
    const auto [spent, channel] = trials_.pop();
    const SwitchId to = arrivals_[channel].from;
    if (ranks_[channel] < leave_rank_[to]) return channel;
    try_from(to, channel, spent);
  }
  throw std::logic_error("the channel ranks leave a switch without a rising path");
}

void RankedGrower::rescue(SwitchId stranded, const Traffic& traffic, Tree& tree) {
  for (ChannelId channel = search_forwards(stranded, traffic);; channel = came_by_[channel]) {
    const Channel& link = fabric_.channels[channel];
    // A path that passes a switch twice keeps the later, higher channel there.
    if (!joined(link.from) || leave_rank_[link.from] < ranks_[channel]) {
      join(link.from, channel, cost_[link.to] + traffic.cost(channel), tree);
      offer_onward(link.from, traffic);
    }
    if (came_by_[channel] == channel) break;
  }
  for (ChannelId channel : tried_) came_by_[channel] = no_id<ChannelId>;
  tried_.clear();
}

void mend_all(const Fabric& fabric, RankedGrower& grower, Draft& draft) {
  Tree tree(fabric.switches.size());
  Flows flows(fabric);
  for (EndpointId host : fabric.hosts()) {
    const TargetId target = fabric.endpoints[host].targets.first;
    read_tree(fabric, draft.tables, target, tree);
    if (grower.rises_everywhere(tree)) continue;
    flows.follow(tree);
    draft.traffic.add(tree, flows, -1);
    grower.aim_at(fabric.endpoints[host].at);
    grower.mend(draft.traffic, flows, tree);
    flows.follow(tree);
    draft.traffic.add(tree, flows, +1);
    write_tree(fabric, tree, target, draft.tables);
  }
}

}  // namespace weft
