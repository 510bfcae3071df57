// Each source in turn moves a part of its flow onto its shortest paths, where a channel's length grows exponentially
// with its use. The busiest channel of that flow gives the lower bound. Any lengths at all give an upper one: the
// demands cannot travel less than their shortest paths, and the channels hold only so much length times flow.
#include "analysis/capacity.hpp"

#include <cmath>
#include <queue>

#include <weft/threads.hpp>

namespace weft {
namespace {

using PerChannel = IdVector<ChannelId, double>;

class FlowSolver {
 public:
  FlowSolver(const Fabric& fabric, const PerChannel& capacity,
             const IdVector<SwitchId, IdVector<SwitchId, float>>& demand)
      : fabric_(fabric),
        capacity_(capacity),
        demand_(demand),
        use_(capacity.size()),
        own_use_(demand.size()),
        routed_(capacity.size()) {
    for (SwitchId from : demand.ids()) {
      if (!demand[from].empty()) sources_.push_back(from);
    }
  }

  // Returns the upper bound that shortest paths give.
  double start() {
    const PerChannel hops(use_.size(), 1);
    double travel = 0;
    for (SwitchId from : sources_) {
      travel += route(from, hops);
      own_use_[from].assign(routed_.begin(), routed_.end());
      for (ChannelId id : use_.ids()) use_[id] += own_use_[from][id];
    }
    return room(hops) / travel;
  }

  double peak() const { return *std::ranges::max_element(use_); }

  // Adds the lengths that it met to `met`.
  void improve(double sharpness, PerChannel& met) {
    const double top = peak();
    PerChannel length(use_.size());
    for (SwitchId from : sources_) {
      for (ChannelId id : use_.ids())
        met[id] += length[id] = (std::exp(sharpness * (use_[id] / top - 1)) + 1e-9) / capacity_[id];
      route(from, length);
      IdVector<ChannelId, float>& own = own_use_[from];
      // One step of Newton's method on the sum of the exponentials, short enough that none grows more than e-fold.
      double slope = 0;
      double curvature = 1e-300;
      double widest = 1;
      for (ChannelId id : use_.ids()) {
        const double change = (routed_[id] - own[id]) * sharpness / top;
        slope += length[id] * capacity_[id] * change;
        curvature += length[id] * capacity_[id] * change * change;
        widest = std::max(widest, change);
      }
      const double step = std::clamp(-slope / curvature, 0.0, 1 / widest);
      for (ChannelId id : use_.ids()) {
        const float before = std::exchange(own[id], static_cast<float>(own[id] + step * (routed_[id] - own[id])));
        use_[id] += static_cast<double>(own[id]) - before;
      }
    }
  }

  double bound_by(const PerChannel& length) {
    double travel = 0;
    for (SwitchId from : sources_) travel += route(from, length);
    return room(length) / travel;
  }

  // Lengths that are equal on the busiest channels, which often are a cut, and next to nothing elsewhere.
  PerChannel busiest() const {
    const double top = peak();
    PerChannel length;
    for (double use : use_) length.add(use > 0.9 * top ? 1 : 1e-7);
    return length;
  }

 private:
  double room(const PerChannel& length) const {
    double total = 0;
    for (ChannelId id : length.ids()) total += length[id] * capacity_[id];
    return total;
  }

  // Spreads the source's demand over its shortest paths, into `routed_`, and returns how far it travels.
  double route(SwitchId from, const PerChannel& length) {
    stop_if_cancelled();
    IdVector<SwitchId, double> distance(demand_.size(), HUGE_VAL);
    IdVector<SwitchId, double> paths(demand_.size());
    std::vector<SwitchId> order;
    std::priority_queue<std::pair<double, SwitchId>, std::vector<std::pair<double, SwitchId>>, std::greater<>> open;
    paths[from] = 1;
    for (open.emplace(distance[from] = 0, from); !open.empty();) {
      const auto [reached, at] = open.top();
      open.pop();
      if (reached > distance[at]) continue;
      order.push_back(at);
      for (ChannelId id : fabric_.leaving(at)) {
        const SwitchId to = fabric_.heads[id];
        const double further = reached + length[id];
        if (further == distance[to]) paths[to] += paths[at];
        if (further >= distance[to]) continue;
        paths[to] = paths[at];
        open.emplace(distance[to] = further, to);
      }
    }
    IdVector<SwitchId, double> passing(demand_.size());
    std::fill(routed_.begin(), routed_.end(), 0);
    double travel = 0;
    for (auto at = order.rbegin(); at != order.rend(); ++at) {
      travel += demand_[from][*at] * distance[*at];
      passing[*at] = demand_[from][*at];
      for (ChannelId id : fabric_.leaving(*at)) {
        const SwitchId to = fabric_.heads[id];
        if (distance[*at] + length[id] != distance[to]) continue;
        const double flow = passing[to] * paths[*at] / paths[to];
        routed_[id] = flow / capacity_[id];
        passing[*at] += flow;
      }
    }
    return travel;
  }

  const Fabric& fabric_;
  const PerChannel& capacity_;
  const IdVector<SwitchId, IdVector<SwitchId, float>>& demand_;
  std::vector<SwitchId> sources_;
  PerChannel use_;  // flow over capacity
  IdVector<SwitchId, IdVector<ChannelId, float>> own_use_;
  PerChannel routed_;
};

}  // namespace

FlowBounds concurrent_flow(const Fabric& fabric, const IdVector<ChannelId, double>& capacity,
                           const IdVector<SwitchId, IdVector<SwitchId, float>>& demand, double enough,
                           std::size_t most_passes) {
  constexpr std::size_t passes_between_bounds = 6;
  // Lengths then stay within what a sum of doubles can tell apart.
  constexpr double sharpest = 400;
  if (capacity.empty()) return {enough, enough};
  FlowSolver solver(fabric, capacity, demand);
  FlowBounds bounds{0, enough};
  if (const double by_hops = solver.start(); solver.peak() > 0) bounds.upper = std::min(enough, by_hops);
  const auto is_open = [&] {
    bounds.lower = std::min(bounds.upper, std::max(bounds.lower, 1 / solver.peak()));
    return bounds.upper > 1.01 * bounds.lower;
  };
  PerChannel met(capacity.size());
  double sharpness = 4;
  for (std::size_t pass = 1; is_open() && pass < most_passes; ++pass) {
    solver.improve(sharpness, met);
    sharpness = std::min(sharpest, std::min(sharpness * 1.15, 12 / (bounds.upper / bounds.lower - 1) + 4));
    if (pass % passes_between_bounds != 0) continue;
    bounds.upper = std::min({bounds.upper, solver.bound_by(met), solver.bound_by(solver.busiest())});
    for (double& length : met) length /= 2;
  }
  return bounds;
}

}  // namespace weft
