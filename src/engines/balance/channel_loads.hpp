#pragma once

#include <memory>

#include <weft/demand.hpp>
#include <weft/routing.hpp>

namespace weft {

// The next channel from each switch towards one target; no_id at the target's own switch and in other pieces.
using Tree = IdVector<SwitchId, ChannelId>;

void read_tree(const Fabric& fabric, const ForwardingTables& tables, TargetId target, Tree& tree);
void write_tree(const Fabric& fabric, const Tree& tree, TargetId target, ForwardingTables& tables);

class ChannelLoads;
class CountedDemand;

// One switch's part of a tree.
struct TreeStep {
  SwitchId from;
  SwitchId to;
  ChannelId channel;
};

// The routes that pass through each switch of one tree. Every host sends one, unless `aim_at` says otherwise.
class TreeLoads {
 public:
  explicit TreeLoads(const Fabric& fabric);
  // The trees that follow lead to this host, under the demand of these loads.
  void aim_at(EndpointId host, const ChannelLoads& traffic);
  void follow(const Tree& tree);
  // Quicker for a run of trees in which the switches are about as far from home, as in the shortest paths to one
  // switch.
  void follow_like_last(const Tree& tree);

  // Adds the routes of a target's tree to the traffic. The other forms are quicker, given an order in which each switch
  // comes after the one that it forwards to.
  void count(const ForwardingTables& tables, TargetId target, int times, ChannelLoads& traffic);
  void count_in_order(std::span<const Port> ports, std::span<const SwitchId> nearest_first, int times,
                      ChannelLoads& traffic);
  void count_steps(std::span<const TreeStep> nearest_first, int times, ChannelLoads& traffic);

  std::uint32_t& operator[](SwitchId at) { return routes_[at]; }
  std::uint32_t operator[](SwitchId at) const { return routes_[at]; }
  // The switches that have a next channel, each before the one that it forwards to.
  std::span<const SwitchId> farthest_first() const { return {order_.data(), ordered_}; }

 private:
  bool keeps_order(const Tree& tree);
  void sort_by_depth(const Tree& tree);

  SwitchId head(ChannelId channel) const { return fabric_->heads[channel]; }

  const Fabric* fabric_;
  Tree tree_;
  IdVector<SwitchId, std::uint32_t> hosts_;
  IdVector<SwitchId, std::uint32_t> routes_;
  IdVector<SwitchId, std::uint32_t> waiting_;
  std::vector<SwitchId> order_;
  std::size_t ordered_ = 0;
  bool sorted_ = false;  // whether `order_` is by `depth_`
  IdVector<SwitchId, std::uint32_t> depth_;
  std::vector<SwitchId> onward_;  // for each place in `order_`
  IdVector<SwitchId, std::uint32_t> first_sockets_;
  std::vector<TreeStep> steps_;
};

// A subnet has fewer than 2^32 pairs. Differences wrap round.
using RouteCounts = IdVector<ChannelId, std::uint32_t>;

// The routes on each channel so far, and what one more costs there.
class ChannelLoads {
 public:
  explicit ChannelLoads(const Fabric& fabric, const Demand& demand = {});

  // Null if every pair of hosts counts as one route.
  const CountedDemand* demand() const { return demand_.get(); }
  float routes_per_pair() const;

  // A channel costs the square of its strain. This adds the cost of today's mean channel for the hop itself, which
  // keeps a search that may take detours from wandering over idle channels.
  void charge_for_hops();

  void add(ChannelId channel, std::int64_t routes) {
    routes_[channel] += static_cast<std::uint32_t>(routes);
    cost_[channel] = price(strain(channel), hop_cost_);
    if (!extra_hops_.empty()) [[unlikely]]
      cost_[channel] += extra_hops_[channel] * hop_cost_;
  }
  void add(const Tree& tree, const TreeLoads& tree_loads, int times);
  void add(const RouteCounts& more);

  const RouteCounts& routes() const { return routes_; }
  std::int64_t routes(ChannelId channel) const { return routes_[channel]; }
  // Routes, scaled up on a channel slower than the fastest.
  float strain(ChannelId channel, std::int64_t more = 0) const {
    return static_cast<float>(routes_[channel] + more) * slowness_[channel];
  }
  float cost(ChannelId channel) const { return cost_[channel]; }
  const float* costs_from(ChannelId first) const { return &cost_[first]; }
  float peak_strain() const;
  float mean_strain() const;

 private:
  static float price(float strain, float hop_cost) { return strain * strain + hop_cost; }

  std::shared_ptr<const CountedDemand> demand_;
  RouteCounts routes_;
  IdVector<ChannelId, float> slowness_;
  IdVector<ChannelId, float> cost_;
  IdVector<ChannelId, float> extra_hops_;  // empty without hop weights
  float hop_cost_ = 0;
};

// The load of the routes to the hosts' base LIDs, as far as each of them gets.
ChannelLoads traffic_of(const Fabric& fabric, const ForwardingTables& tables, const Demand& demand = {});

}  // namespace weft
