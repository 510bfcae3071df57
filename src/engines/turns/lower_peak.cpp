// The balancer moves whole trees, and all sources of one tree choose at once, so it overshoots. This then moves one
// branch at a time off the busiest channels, and only where the exact effect is a gain.

#include "engines/turns/make_safe.hpp"

#include <algorithm>
#include <limits>

#include <utility>
#include <weft/analysis.hpp>

namespace weft {
namespace {

class PeakLowering {
 public:
  PeakLowering(const Fabric& fabric, const TurnOrder& order, Draft& draft, const Bystanders* others = nullptr)
      : fabric_(fabric),
        others_(others),
        everyone_(fabric),
        order_(order),
        draft_(draft),
        tree_(fabric.switches.size()),
        tree_loads_(fabric),
        penalties_(fabric.channels.size()),
        price_(fabric.switches.size()),
        crosses_hot_(fabric.switches.size()),
        on_old_path_(fabric.switches.size()) {}

  // Returns whether anything moved.
  bool run_round(float peak, float untouched_below) {
    per_peak_ = 1 / peak;
    hot_above_ = std::max(peak * hot_share, untouched_below);
    std::vector<ChannelId> hot;
    for (ChannelId channel : fabric_.channels.ids()) {
      if (is_hot(channel)) hot.push_back(channel);
      penalties_[channel] = penalty(channel, 0);
    }
    bool moved = false;
    for (EndpointId host : fabric_.hosts()) {
      const TargetId target = fabric_.endpoints[host].targets.first;
      const bool involved = std::any_of(hot.begin(), hot.end(), [&](ChannelId id) {
        return draft_.tables.port(fabric_.channels[id].from, target) == fabric_.channels[id].from_port && is_hot(id);
      });
      if (involved && lower_in_tree(target)) moved = true;
    }
    return moved;
  }

 private:
  // Of the peak. A cooler channel adds under a fifth of the peak's penalty, so moves off it gain little.
  static constexpr float hot_share = 0.9F;

  bool is_hot(ChannelId channel) const { return draft_.traffic.strain(channel) > hot_above_; }
  SwitchId head(ChannelId channel) const { return fabric_.heads[channel]; }

  // The sum of this over all channels is what falls. The 16th power makes the peak dominate it.
  double penalty(ChannelId channel, std::int64_t more) const {
    double power = draft_.traffic.strain(channel, more) * per_peak_;
    for (int i = 0; i < 4; ++i) power *= power;
    return power;
  }
  double change(ChannelId channel, std::int64_t more) const { return penalty(channel, more) - penalties_[channel]; }

  bool lower_in_tree(TargetId target) {
    read_tree(fabric_, draft_.tables, target, tree_);
    tree_loads_.aim_at(fabric_.owner[target], draft_.traffic);
    tree_loads_.follow(tree_);
    if (others_ != nullptr) everyone_.follow(tree_);
    const std::span<const SwitchId> order = tree_loads_.farthest_first();
    price_[fabric_.home(target)] = 0;
    crosses_hot_[fabric_.home(target)] = 0;
    for (auto at = order.rbegin(); at != order.rend(); ++at) {
      const ChannelId channel = tree_[*at];
      price_[*at] = price_[head(channel)] + penalties_[channel];
      crosses_hot_[*at] = static_cast<char>(crosses_hot_[head(channel)] != 0 || is_hot(channel));
    }
    bool moved = false;
    for (auto at = order.rbegin(); at != order.rend(); ++at) {
      // After a repair, other pieces may still hold entries that lead nowhere.
      if (fabric_.switches[*at].piece != fabric_.switches[fabric_.home(target)].piece) continue;
      if (others_ != nullptr && others_->is_pinned(*at, target)) continue;
      if (tree_loads_[*at] > 0 && crosses_hot_[*at] != 0 && move_branch(*at)) moved = true;
    }
    if (moved) write_tree(fabric_, tree_, target, draft_.tables);
    return moved;
  }

  // Calls `visit(channel, sign)` on the channels that the branch at `at` would leave (-1) and take (+1) by going out on
  // `other`.
  template <class Visit>
  void each_changed(SwitchId at, ChannelId other, Visit visit) const {
    for (; on_old_path_[head(other)] != moves_; other = tree_[head(other)]) visit(other, +1);
    visit(other, +1);
    for (; at != head(other); at = head(tree_[at])) visit(tree_[at], -1);
  }

  template <class Visit>
  void each_arrival(SwitchId at, Visit visit) const {
    for (ChannelId out : fabric_.leaving(at)) {
      if (tree_[head(out)] == fabric_.channels[out].reverse) visit(fabric_.channels[out].reverse);
    }
  }

  // For each lane, the least rank that the switch's next buffer needs; -1 if nothing leaves on that lane.
  using Floors = std::array<std::int64_t, most_planned_lanes>;
  Floors floors_at(SwitchId at) const {
    Floors floors;
    floors.fill(-1);
    floors[0] = 0;
    each_arrival(at, [&](ChannelId in) {
      std::int64_t& floor = floors[order_.plan.after[in]];
      const auto held_on = [&](unsigned lane) { floor = std::max(floor, std::int64_t{order_.rank(in, lane)} + 1); };
      held_on(0);
      if (order_.plan.lanes > 1)
        each_arrival(fabric_.channels[in].from, [&](ChannelId earlier) { held_on(order_.plan.after[earlier]); });
    });
    return floors;
  }

  bool rises_through(ChannelId other, const Floors& floors) const {
    Rank ceiling = std::numeric_limits<Rank>::max();
    if (const ChannelId onward = tree_[head(other)]; onward != no_id<ChannelId>) {
      ceiling = order_.rank(onward, order_.plan.after[other]);
      const ChannelId beyond = tree_[head(onward)];
      if (head(onward) == fabric_.channels[other].from) return false;
      if (beyond != no_id<ChannelId> && ceiling > order_.rank(beyond, order_.plan.after[onward])) return false;
    }
    for (unsigned lane = 0; lane < order_.plan.lanes; ++lane) {
      const Rank rank = order_.rank(other, lane);
      if (floors[lane] >= 0 && (std::cmp_less(rank, floors[lane]) || rank > ceiling)) return false;
    }
    return true;
  }

  bool move_branch(SwitchId at) {
    std::optional<Floors> floors;
    ++moves_;
    for (ChannelId old = tree_[at]; old != no_id<ChannelId>; old = tree_[head(old)]) on_old_path_[head(old)] = moves_;
    const std::int64_t routes = tree_loads_[at];
    ChannelId best = tree_[at];
    double best_change = -1e-6;
    for (ChannelId other : fabric_.leaving(at)) {
      if (penalties_[other] + price_[head(other)] >= price_[at] || other == tree_[at] || head(other) == at) continue;
      if (!floors) floors = floors_at(at);
      if (!rises_through(other, *floors)) continue;
      double total = 0;
      int extra_hops = 0;
      each_changed(at, other, [&](ChannelId channel, int sign) {
        total += change(channel, sign * routes);
        if (others_ != nullptr && sign > 0 && others_->all_pairs.strain(channel, everyone_[at]) > others_->limit)
          total = INFINITY;
        if (!fabric_.hop_weights.empty()) extra_hops += sign * (fabric_.hop_weights[channel] - 1);
      });
      if (total < best_change && extra_hops <= 0) std::tie(best, best_change) = std::pair(other, total);
    }
    if (best == tree_[at]) return false;
    each_changed(at, best, [&](ChannelId channel, int sign) {
      draft_.traffic.add(channel, sign * routes);
      penalties_[channel] = penalty(channel, 0);
      tree_loads_[head(channel)] += static_cast<std::uint32_t>(sign * routes);
      if (others_ == nullptr) return;
      others_->all_pairs.add(channel, sign * std::int64_t{everyone_[at]});
      everyone_[head(channel)] += static_cast<std::uint32_t>(sign) * everyone_[at];
    });
    tree_[at] = best;
    return true;
  }

  const Fabric& fabric_;
  const Bystanders* others_;
  TreeLoads everyone_;  // for them
  const TurnOrder& order_;
  Draft& draft_;
  Tree tree_;
  TreeLoads tree_loads_;
  IdVector<ChannelId, double> penalties_;
  IdVector<SwitchId, double> price_;  // the penalties along each switch's path, to rule out hopeless moves cheaply
  IdVector<SwitchId, char> crosses_hot_;
  IdVector<SwitchId, std::uint64_t> on_old_path_;  // holds `moves_` if so
  std::uint64_t moves_ = 0;
  float per_peak_ = 1;
  float hot_above_ = 0;
};

void lower_peak_within(const Fabric& fabric, const TurnOrder& order, float good_enough, float untouched_below,
                       Draft& draft, float least_gain = 0) {
  const unsigned most_rounds = draft.budget.passes(steps::lowering_peak, 3, 12);
  PeakLowering lowering(fabric, order, draft);
  for (unsigned round = 0; round < most_rounds; ++round) {
    const float peak = draft.traffic.peak_strain();
    if (peak <= good_enough || !lowering.run_round(peak, untouched_below)) return;
    if (least_gain > 0 && draft.traffic.peak_strain() > (1 - least_gain) * peak) return;
  }
}

}  // namespace

void lower_peak(const Fabric& fabric, const TurnOrder& order, Draft& draft) {
  // On several lanes the first rounds do nearly all of it.
  const auto haste = static_cast<float>(order.plan.lanes == 1 ? 0 : draft.budget.between(0, 0.02));
  // The bound holds for all-pairs traffic only.
  const float bound = draft.traffic.demand() == nullptr ? static_cast<float>(shortest_paths(fabric).load_bound) : 0;
  lower_peak_within(fabric, order, (1.01F + 2 * haste) * bound, 0, draft, haste);
}

void fit_demand(const Fabric& fabric, const TurnOrder& order, float capacity, const Bystanders& others, Draft& draft) {
  PeakLowering lowering(fabric, order, draft, &others);
  // A channel that is just full may have to make room.
  for (unsigned round = draft.budget.passes(steps::lowering_peak, 16, 40); round > 0; --round) {
    if (draft.traffic.peak_strain() <= capacity || !lowering.run_round(capacity, 0)) return;
  }
}

void lower_peak_to(const Fabric& fabric, const TurnOrder& order, float goal, Draft& draft) {
  lower_peak_within(fabric, order, goal, goal, draft);
}

}  // namespace weft
