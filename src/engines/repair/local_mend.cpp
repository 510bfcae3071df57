// The quick way to mend a tree on one lane: each faulty switch takes another channel, and nothing else changes.

#include "engines/repair/repair.hpp"

#include <algorithm>
#include <limits>

namespace weft {
namespace {

class Patcher {
 public:
  Patcher(const Fabric& fabric, const TurnOrder& order, const ChannelLoads& traffic, SwitchId home, Tree& tree)
      : fabric_(fabric), order_(order), traffic_(traffic), home_(home), tree_(tree) {}

  std::optional<std::vector<Resumed>> run() {
    std::vector<Loose> loose;
    for (SwitchId at : tree_.ids()) {
      if (!is_faulty(at)) continue;
      if (loose.size() == most_faults) return std::nullopt;
      loose.push_back({at, tree_[at] == no_id<ChannelId>});
    }
    for (const Loose& each : loose) tree_[each.at] = no_id<ChannelId>;
    std::vector<Resumed> resumed;
    // One that finds no exit may find one through another, once that is patched.
    while (!loose.empty()) {
      std::vector<Loose> left;
      for (const Loose& each : loose) {
        const auto [routes, least_rank] = arriving_at(each.at);
        if (routes > 0 && !each.was_lost) return std::nullopt;
        tree_[each.at] = cheapest_exit(each.at, least_rank);
        if (tree_[each.at] == no_id<ChannelId>) {
          left.push_back(each);
        } else if (routes > 0) {
          resumed.push_back({each.at, routes});
        }
      }
      if (left.size() == loose.size()) return std::nullopt;
      loose = std::move(left);
    }
    return resumed;
  }

 private:
  struct Loose {
    SwitchId at;
    bool was_lost;
  };

  static constexpr std::size_t most_faults = 64;  // beyond this, a search is quicker
  static constexpr float no_path = std::numeric_limits<float>::infinity();

  SwitchId head(ChannelId channel) const { return fabric_.heads[channel]; }
  Rank rank(ChannelId channel) const { return order_.ranks[BufferId{raw(channel)}]; }

  bool is_faulty(SwitchId at) const {
    const ChannelId first = tree_[at];
    if (first == no_id<ChannelId>) return at != home_ && fabric_.switches[at].piece == fabric_.switches[home_].piece;
    const ChannelId second = tree_[head(first)];
    return second != no_id<ChannelId> && rank(first) >= rank(second);
  }

  // The routes that reach a switch with no next channel, and the rank that they need of one.
  std::pair<std::uint32_t, Rank> arriving_at(SwitchId end) {
    std::uint32_t routes = 0;
    Rank least_rank = 0;
    branch_.assign(1, end);
    for (std::size_t i = 0; i < branch_.size(); ++i) {
      routes += fabric_.switches[branch_[i]].hosts.size();
      for (ChannelId out : fabric_.leaving(branch_[i])) {
        const ChannelId in = fabric_.channels[out].reverse;
        if (tree_[head(out)] != in) continue;
        branch_.push_back(head(out));
        if (i == 0) least_rank = std::max(least_rank, rank(in) + 1);
      }
    }
    return {routes, least_rank};
  }

  float cost_of_path(ChannelId channel, Rank least_rank) const {
    for (float cost = 0; channel != no_id<ChannelId> && rank(channel) >= least_rank; channel = tree_[head(channel)]) {
      cost += traffic_.cost(channel);
      if (head(channel) == home_) return cost;
      least_rank = rank(channel) + 1;
    }
    return no_path;
  }

  ChannelId cheapest_exit(SwitchId at, Rank least_rank) const {
    std::pair best(no_path, no_id<ChannelId>);
    for (ChannelId channel : fabric_.leaving(at)) {
      if (const float cost = cost_of_path(channel, least_rank); cost < best.first) best = {cost, channel};
    }
    return best.second;
  }

  const Fabric& fabric_;
  const TurnOrder& order_;
  const ChannelLoads& traffic_;
  SwitchId home_;
  Tree& tree_;
  std::vector<SwitchId> branch_;
};

}  // namespace

std::optional<std::vector<Resumed>> mend_locally(const Fabric& fabric, const TurnOrder& order,
                                                 const ChannelLoads& traffic, SwitchId home, Tree& tree) {
  if (order.plan.lanes > 1 || tree[home] != no_id<ChannelId>) return std::nullopt;
  return Patcher(fabric, order, traffic, home, tree).run();
}

void add_resumed(const Fabric& fabric, const Tree& tree, const std::vector<Resumed>& resumed, ChannelLoads& traffic) {
  for (const auto& [at, routes] : resumed) {
    for (ChannelId on = tree[at]; on != no_id<ChannelId>; on = tree[fabric.heads[on]]) traffic.add(on, routes);
  }
}

}  // namespace weft
