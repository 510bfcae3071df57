#include "engines/relief.hpp"

#include <algorithm>

#include "check/bounds.hpp"

namespace weft {
namespace {

class Relief {
 public:
  Relief(const Fabric& fabric, const ChannelRanks& ranks, Draft& draft)
      : fabric_(fabric),
        ranks_(ranks),
        draft_(draft),
        tree_(fabric.switches.size()),
        flows_(fabric),
        price_(fabric.switches.size()),
        crosses_hot_(fabric.switches.size()) {}

  // Returns whether anything moved.
  bool run_round(float peak) {
    per_peak_ = 1 / peak;
    hot_above_ = peak * hot_share;
    std::vector<ChannelId> hot;
    for (ChannelId channel : fabric_.channels.ids()) {
      if (is_hot(channel)) hot.push_back(channel);
    }
    bool moved = false;
    for (EndpointId host : fabric_.hosts()) {
      const TargetId target = fabric_.endpoints[host].targets.first;
      const bool involved = std::any_of(hot.begin(), hot.end(), [&](ChannelId id) {
        return draft_.tables.port(fabric_.channels[id].from, target) == fabric_.channels[id].from_port && is_hot(id);
      });
      if (involved && relieve_tree(target)) moved = true;
    }
    return moved;
  }

 private:
  static constexpr float hot_share = 0.9F;

  bool is_hot(ChannelId channel) const { return draft_.traffic.strain(channel) > hot_above_; }
  SwitchId head(ChannelId channel) const { return fabric_.channels[channel].to; }

  // The sum of this over all channels is what falls. The 16th power makes the peak dominate it.
  double penalty(ChannelId channel, std::int64_t more) const {
    double power = draft_.traffic.strain(channel, more) * per_peak_;
    for (int i = 0; i < 4; ++i) power *= power;
    return power;
  }
  double change(ChannelId channel, std::int64_t more) const { return penalty(channel, more) - penalty(channel, 0); }

  bool relieve_tree(TargetId target) {
    read_tree(fabric_, draft_.tables, target, tree_);
    flows_.follow(tree_);
    const std::span<const SwitchId> order = flows_.farthest_first();
    price_[fabric_.home(target)] = 0;
    crosses_hot_[fabric_.home(target)] = 0;
    for (auto at = order.rbegin(); at != order.rend(); ++at) {
      const ChannelId channel = tree_[*at];
      price_[*at] = price_[head(channel)] + penalty(channel, 0);
      crosses_hot_[*at] = static_cast<char>(crosses_hot_[head(channel)] != 0 || is_hot(channel));
    }
    bool moved = false;
    for (auto at = order.rbegin(); at != order.rend(); ++at) {
      if (flows_[*at] > 0 && crosses_hot_[*at] != 0 && move_branch(*at)) moved = true;
    }
    if (moved) write_tree(fabric_, tree_, target, draft_.tables);
    return moved;
  }

  // Calls `visit(channel, sign)` on the channels that the branch at `at` would leave (-1) and take (+1) by going out on
  // `other`. Ranks rise along both paths, so always advancing the lower one finds where they meet.
  template <class Visit>
  void each_changed(SwitchId at, ChannelId other, Visit visit) const {
    for (ChannelId old = tree_[at]; old != other;) {
      const bool leaving = other == no_id<ChannelId> || (old != no_id<ChannelId> && ranks_[old] < ranks_[other]);
      ChannelId& lower = leaving ? old : other;
      visit(lower, leaving ? -1 : +1);
      lower = tree_[head(lower)];
    }
  }

  bool move_branch(SwitchId at) {
    Rank lowest = 0;
    for (ChannelId out : fabric_.leaving(at)) {
      const ChannelId in = fabric_.channels[out].reverse;
      if (tree_[head(out)] == in) lowest = std::max(lowest, ranks_[in] + 1);
    }
    const std::int64_t routes = flows_[at];
    ChannelId best = tree_[at];
    double best_change = -1e-6;
    for (ChannelId other : fabric_.leaving(at)) {
      const ChannelId onward = tree_[head(other)];
      if (other == tree_[at] || head(other) == at || ranks_[other] < lowest) continue;
      if (onward != no_id<ChannelId> && ranks_[onward] < ranks_[other]) continue;
      if (penalty(other, 0) + price_[head(other)] >= price_[at]) continue;
      double total = 0;
      each_changed(at, other, [&](ChannelId channel, int sign) { total += change(channel, sign * routes); });
      if (total < best_change) std::tie(best, best_change) = std::pair(other, total);
    }
    if (best == tree_[at]) return false;
    each_changed(at, best, [&](ChannelId channel, int sign) {
      draft_.traffic.add(channel, sign * routes);
      flows_[head(channel)] += static_cast<std::uint32_t>(sign * routes);
    });
    tree_[at] = best;
    return true;
  }

  const Fabric& fabric_;
  const ChannelRanks& ranks_;
  Draft& draft_;
  Tree tree_;
  Flows flows_;
  IdVector<SwitchId, double> price_;  // the penalties along each switch's path, to rule out hopeless moves cheaply
  IdVector<SwitchId, char> crosses_hot_;
  float per_peak_ = 1;
  float hot_above_ = 0;
};

}  // namespace

void relieve(const Fabric& fabric, const ChannelRanks& ranks, Draft& draft) {
  const float good_enough = 1.01F * static_cast<float>(shortest_paths(fabric).load_bound);
  const unsigned most_rounds = passes_within(fabric, 3e8, 3, 12);
  Relief relief(fabric, ranks, draft);
  for (unsigned round = 0; round < most_rounds; ++round) {
    const float peak = draft.traffic.peak_strain();
    if (peak <= good_enough || !relief.run_round(peak)) return;
  }
}

}  // namespace weft
