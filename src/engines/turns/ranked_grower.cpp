#include "engines/turns/ranked_grower.hpp"

#include <algorithm>
#include <bit>

#include <weft/threads.hpp>
#include "engines/repair/repair.hpp"
#include "fabric/distances.hpp"

namespace weft {

RankedGrower::RankedGrower(const Fabric& fabric, const TurnOrder& order)
    : fabric_(fabric),
      order_(order),
      lanes_(order.plan.lanes),
      pieces_(fabric.piece_count),
      best_offer_(fabric.switches.size()),
      offered_(fabric.switches.size()),
      cost_(fabric.switches.size()),
      ceilings_(fabric.switches.size() * lanes_),
      tree_loads_(fabric),
      came_by_(fabric.channels.size(), no_id<ChannelId>),
      spent_(fabric.channels.size()) {
  for (const Channel& out : fabric.channels)
    arrivals_.add({out.to, out.reverse, order.rank(out.reverse, 0), order.plan.after[out.reverse]});
  for (ChannelId out : fabric.channels.ids())
    departures_.add({head(out), order.rank(out, 0), raw(head(out)) * lanes_ + order.plan.after[out]});
  for (SwitchId at : fabric.switches.ids()) pieces_[fabric.switches[at].piece].push_back(at);
}

void RankedGrower::aim_at(SwitchId home) {
  home_ = home;
  last_order_.clear();
}

void RankedGrower::start() {
  std::fill(best_offer_.begin(), best_offer_.end(), unreached);
  std::fill(ceilings_.begin(), ceilings_.end(), 0);
  std::fill_n(&ceilings_[raw(home_) * lanes_], lanes_, any_rank);
  best_offer_[home_] = -1;
  cost_[home_] = 0;
}

void RankedGrower::join(SwitchId at, ChannelId channel, float cost, Tree& tree) {
  tree[at] = channel;
  best_offer_[at] = -1;
  cost_[at] = cost;
  const Rank ceiling = ceiling_for(channel);
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    const Rank rank = order_.rank(channel, lane);
    ceilings_[raw(at) * lanes_ + lane] = rank < ceiling ? rank : 0;
  }
}

void RankedGrower::offer_onward(SwitchId at, const ChannelLoads& traffic) {
  const Rank* ceilings = &ceilings_[raw(at) * lanes_];
  const float here = cost_[at];
  const SwitchId sent_to = in_service_ && before_[at] != no_id<ChannelId> ? head(before_[at]) : no_id<SwitchId>;
  for (ChannelId out : fabric_.leaving(at)) {
    const Arrival& arrival = arrivals_[out];
    float cost = here + traffic.cost(arrival.channel);
    // One branch for both conditions, since it is mostly false while each alone is a coin toss.
    const auto rises = static_cast<unsigned>(arrival.rank < ceilings[arrival.lane_after]);
    if ((rises & static_cast<unsigned>(cost < best_offer_[arrival.from])) == 0) continue;
    if (arrival.from == sent_to) cost *= 16;
    if (cost >= best_offer_[arrival.from]) continue;
    best_offer_[arrival.from] = cost;
    offered_[arrival.from] = arrival.channel;
    offers_.push(cost, arrival.from);
  }
}

void RankedGrower::take_offers(const ChannelLoads& traffic, Tree& tree) {
  while (!offers_.empty()) {
    const auto [cost, at] = offers_.pop();
    if (joined(at)) continue;
    join(at, offered_[at], cost, tree);
    if (noting_order_) last_order_.push_back(at);
    offer_onward(at, traffic);
  }
}

void RankedGrower::offer_to_the_rest(const ChannelLoads& traffic) {
  for (SwitchId at : pieces_[fabric_.switches[home_].piece]) {
    if (joined(at)) continue;
    std::tie(best_offer_[at], offered_[at]) = cheapest_way_in(at, traffic);
    if (best_offer_[at] != unreached) offers_.push(best_offer_[at], at);
  }
}

// Without branches on the data, and with one integer minimum for both the cost and its channel.
std::pair<float, ChannelId> RankedGrower::cheapest_way_in(SwitchId at, const ChannelLoads& traffic) const {
  std::uint64_t best = UINT64_MAX;
  for (ChannelId channel : fabric_.leaving(at)) {
    const Departure& way = departures_[channel];
    const std::uint64_t offer =
        std::uint64_t{std::bit_cast<std::uint32_t>(cost_[way.to] + traffic.cost(channel))} << 32U | raw(channel);
    best = std::min(best, offer | (std::uint64_t{0} - (way.rank >= ceilings_[way.ceiling] ? 1U : 0U)));
  }
  if (best == UINT64_MAX) return {unreached, no_id<ChannelId>};
  return {std::bit_cast<float>(static_cast<std::uint32_t>(best >> 32U)), ChannelId{static_cast<std::uint32_t>(best)}};
}

void RankedGrower::join_in_last_order(const ChannelLoads& traffic, Tree& tree) {
  for (SwitchId at : last_order_) {
    if (const auto [cost, channel] = cheapest_way_in(at, traffic); cost != unreached) join(at, channel, cost, tree);
  }
}

void RankedGrower::grow(const ChannelLoads& traffic, Tree& tree) {
  start();
  std::fill(tree.begin(), tree.end(), no_id<ChannelId>);
  if (last_order_.empty() && fabric_.switches[home_].hosts.empty()) {
    last_order_ = distances_from(fabric_, {home_}).nearest_first;
    last_order_.erase(last_order_.begin());
  }
  if (last_order_.empty()) {
    offer_onward(home_, traffic);
    noting_order_ = true;
    take_offers(traffic, tree);
    noting_order_ = false;
  } else {
    join_in_last_order(traffic, tree);
    offer_to_the_rest(traffic);
  }
  attach_the_rest(traffic, tree);
}

// Every route's first hop is on lane 0, so two steps from each switch meet every pair of buffers that routes hold.
bool RankedGrower::needs_mending(const Tree& tree, SwitchId home) const {
  const std::vector<SwitchId>& piece = pieces_[fabric_.switches[home].piece];
  return std::any_of(piece.begin(), piece.end(), [&](SwitchId at) {
    const ChannelId first = tree[at];
    if (first == no_id<ChannelId>) return at != home;
    const ChannelId second = tree[departures_[first].to];
    if (second == no_id<ChannelId>) return false;
    if (lanes_ == 1) return departures_[first].rank >= departures_[second].rank;
    const Rank held = order_.rank(second, order_.plan.after[first]);
    if (order_.rank(first, 0) >= held) return true;
    const ChannelId third = tree[head(second)];
    return third != no_id<ChannelId> && held >= order_.rank(third, order_.plan.after[second]);
  });
}

void RankedGrower::keep_what_rises(const ChannelLoads& traffic, Tree& tree) {
  start();
  before_ = tree;
  tree_loads_.follow(before_);
  std::fill(tree.begin(), tree.end(), no_id<ChannelId>);
  const std::span<const SwitchId> order = tree_loads_.farthest_first();
  for (auto at = order.rbegin(); at != order.rend(); ++at) {
    const ChannelId channel = before_[*at];
    if (order_.rank(channel, 0) < ceiling_for(channel)) {
      join(*at, channel, cost_[head(channel)] + traffic.cost(channel), tree);
    } else {
      moved_routes_ = moved_routes_ || tree_loads_[*at] > 0;
    }
  }
  offer_to_the_rest(traffic);
}

bool RankedGrower::mend(const ChannelLoads& traffic, Tree& tree, bool in_service) {
  in_service_ = in_service;
  moved_routes_ = false;
  keep_what_rises(traffic, tree);
  moved_routes_ =
      moved_routes_ || tree_loads_.farthest_first().size() + 1 < pieces_[fabric_.switches[home_].piece].size();
  attach_the_rest(traffic, tree);
  in_service_ = false;
  return moved_routes_;
}

void RankedGrower::attach_the_rest(const ChannelLoads& traffic, Tree& tree) {
  // On several lanes two rescues can undo each other for ever.
  const std::uint32_t most_rescues = lanes_ == 1 ? UINT32_MAX : 3;
  const std::vector<SwitchId>& piece = pieces_[fabric_.switches[home_].piece];
  for (bool is_first = true;; is_first = false) {
    take_offers(traffic, tree);
    const auto stranded = std::find_if(piece.begin(), piece.end(), [&](SwitchId at) { return !joined(at); });
    if (stranded == piece.end()) return;
    moved_routes_ = true;
    if (is_first) {
      tree_loads_.follow(tree);
      rescues_.assign(tree.size(), 0);
      pinned_.assign(tree.size(), no_id<ChannelId>);
    }
    // Only ranks that break their promise leave a pinned switch stranded.
    if (pinned_[*stranded] != no_id<ChannelId> || rescues_[*stranded] > piece.size()) return follow_escape_tree(tree);
    const ChannelId last =
        rescues_[*stranded]++ < most_rescues ? search_forwards(*stranded, traffic) : no_id<ChannelId>;
    last == no_id<ChannelId> ? pin_to_escape_tree(*stranded, traffic, tree) : rescue(last, traffic, tree);
  }
}

void RankedGrower::pin_to_escape_tree(SwitchId stranded, const ChannelLoads& traffic, Tree& tree) {
  Tree escape(tree.size());
  follow_escape_tree(escape);
  for (SwitchId at = stranded; at != home_; at = head(escape[at])) tree[at] = pinned_[at] = escape[at];
  keep_what_rises(traffic, tree);
}

// Returns the last channel of the cheapest rising path into the tree; `came_by_` leads back from it. A switch that is
// pointed elsewhere takes its routes along, so they weigh on the choice.
ChannelId RankedGrower::search_forwards(SwitchId stranded, const ChannelLoads& traffic) {
  for (ChannelId channel : tried_) came_by_[channel] = no_id<ChannelId>;
  tried_.clear();
  trials_.clear();
  // The channel carries the path's packets and those of its own switch.
  const auto highest_rank = [&](ChannelId channel) {
    const unsigned lane = came_by_[channel] == channel ? 0 : order_.plan.after[came_by_[channel]];
    return std::max(order_.rank(channel, 0), order_.rank(channel, lane));
  };
  const auto try_from = [&](SwitchId at, ChannelId in) {
    const float routes = joined(at) ? static_cast<float>(tree_loads_[at]) : 0;
    const float spent = at == stranded ? 0 : spent_[in];
    const Rank floor = at == stranded ? 0 : highest_rank(in);
    for (ChannelId out : fabric_.leaving(at)) {
      const SwitchId to = head(out);
      if (to == at || to == stranded || came_by_[out] != no_id<ChannelId>) continue;
      if (pinned_[at] != no_id<ChannelId> && out != pinned_[at]) continue;
      if (at != stranded && (to == fabric_.channels[in].from && lanes_ > 1)) continue;
      if (at != stranded && order_.rank(out, order_.plan.after[in]) < floor) continue;
      came_by_[out] = at == stranded ? out : in;
      tried_.push_back(out);
      const float here = joined(at) ? cost_[at] : 0;
      // On several lanes rescues are many. There a hop counts only for what it adds to the tree's own cost, which keeps
      // the search from covering the fabric.
      const float rest = lanes_ > 1                             ? (joined(to) ? cost_[to] - here : 0)
                         : highest_rank(out) < ceiling_for(out) ? cost_[to]
                                                                : 0;
      spent_[out] = spent + (lanes_ > 1 ? std::max(0.0F, traffic.cost(out) + rest) + traffic.cost(out) * routes
                                        : (traffic.cost(out) + rest) * (1 + routes));
      trials_.push(spent_[out], out);
    }
  };
  try_from(stranded, no_id<ChannelId>);
  while (!trials_.empty()) {
    const ChannelId channel = trials_.pop().second;
    if (highest_rank(channel) < ceiling_for(channel)) return channel;
    try_from(head(channel), channel);
  }
  return no_id<ChannelId>;
}

void RankedGrower::rescue(ChannelId last, const ChannelLoads& traffic, Tree& tree) {
  loose_.clear();
  for (ChannelId channel = last;; channel = came_by_[channel]) {
    const SwitchId from = fabric_.channels[channel].from;
    if (lanes_ > 1) {
      tree[from] = channel;
      loose_.push_back(from);
    } else if (!joined(from) || ceilings_[raw(from)] < order_.rank(channel, 0)) {
      // A path that passes a switch twice keeps the later, higher channel there.
      join(from, channel, cost_[head(channel)] + traffic.cost(channel), tree);
      offer_onward(from, traffic);
    }
    if (came_by_[channel] == channel) break;
  }
  if (lanes_ > 1) rejoin_loose(traffic, tree);
}

// As `keep_what_rises`, where only the loose switches have changed.
void RankedGrower::rejoin_loose(const ChannelLoads& traffic, Tree& tree) {
  const auto add_children = [&](SwitchId at, bool are_joined, std::vector<SwitchId>& list) {
    for (ChannelId out : fabric_.leaving(at)) {
      const Arrival& arrival = arrivals_[out];
      if (tree[arrival.from] == arrival.channel && joined(arrival.from) == are_joined) list.push_back(arrival.from);
    }
  };
  pending_ = loose_;
  for (SwitchId at : loose_) best_offer_[at] = unreached;
  for (std::size_t next = 0; next < loose_.size();) {
    const SwitchId at = loose_[next++];
    best_offer_[at] = unreached;
    std::fill_n(&ceilings_[raw(at) * lanes_], lanes_, 0);
    add_children(at, true, loose_);
  }
  while (!pending_.empty()) {
    const SwitchId at = pending_.back();
    pending_.pop_back();
    const ChannelId channel = tree[at];
    if (joined(at) || order_.rank(channel, 0) >= ceiling_for(channel)) continue;
    join(at, channel, cost_[head(channel)] + traffic.cost(channel), tree);
    add_children(at, false, pending_);
  }
  for (SwitchId at : loose_) {
    if (!joined(at)) tree[at] = no_id<ChannelId>;
  }
  offer_to_the_rest(traffic);
}

void RankedGrower::follow_escape_tree(Tree& tree) const {
  for (SwitchId at : pieces_[fabric_.switches[home_].piece]) tree[at] = order_.escape[at];
  tree[home_] = no_id<ChannelId>;
  for (ChannelId up = order_.escape[home_]; up != no_id<ChannelId>; up = order_.escape[head(up)])
    tree[head(up)] = fabric_.channels[up].reverse;
}

void mend_all(const Fabric& fabric, const TurnOrder& order, Draft& draft) {
  RankedGrower grower(fabric, order);
  // Mostly only switches that carry no route need mending. That leaves the loads as they are, so any thread may do it.
  IdVector<EndpointId, char> faulty(fabric.host_count);
  parallel_slices(fabric.host_count, [&](std::size_t begin, std::size_t end) {
    Tree tree(fabric.switches.size());
    RankedGrower own = grower;
    for (EndpointId host : id_range<EndpointId>(begin, end)) {
      const TargetId target = fabric.endpoints[host].targets.first;
      read_tree(fabric, draft.tables, target, tree);
      if (!own.needs_mending(tree, fabric.home(target))) continue;
      if (!mend_locally(fabric, order, draft.traffic, fabric.home(target), tree)) {
        read_tree(fabric, draft.tables, target, tree);
        own.aim_at(fabric.home(target));
        faulty[host] = static_cast<char>(own.mend(draft.traffic, tree));
      }
      if (faulty[host] == 0) write_tree(fabric, tree, target, draft.tables);
    }
  });
  Tree tree(fabric.switches.size());
  TreeLoads tree_loads(fabric);
  for (EndpointId host : fabric.hosts()) {
    if (faulty[host] == 0) continue;
    const TargetId target = fabric.endpoints[host].targets.first;
    read_tree(fabric, draft.tables, target, tree);
    grower.aim_at(fabric.endpoints[host].at);
    tree_loads.aim_at(host, draft.traffic);
    tree_loads.follow(tree);
    draft.traffic.add(tree, tree_loads, -1);
    grower.mend(draft.traffic, tree);
    tree_loads.follow(tree);
    draft.traffic.add(tree, tree_loads, +1);
    write_tree(fabric, tree, target, draft.tables);
  }
}

}  // namespace weft
