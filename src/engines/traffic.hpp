#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "routing/routing.hpp"

namespace weft {

// The next channel from each switch towards one target; no_id at the target's own switch and in other pieces.
using Tree = IdVector<SwitchId, ChannelId>;

void read_tree(const Fabric& fabric, const ForwardingTables& tables, TargetId target, Tree& tree);
void write_tree(const Fabric& fabric, const Tree& tree, TargetId target, ForwardingTables& tables);

// The routes that pass through each switch of one tree, if every host sends one.
class Flows {
 public:
  explicit Flows(const Fabric& fabric);
  void follow(const Tree& tree);
  // Quicker, given an order in which each switch comes after the one that it forwards to. It lists only switches with
  // routes.
  void follow_in_order(const Tree& tree, std::span<const SwitchId> nearest_first);

  std::uint32_t& operator[](SwitchId at) { return routes_[at]; }
  std::uint32_t operator[](SwitchId at) const { return routes_[at]; }
  // The switches that have a next channel, each before the one that it forwards to.
  std::span<const SwitchId> farthest_first() const { return {order_.data(), ordered_}; }

 private:
  std::shared_ptr<const IdVector<ChannelId, SwitchId>> heads_;  // shared, so that a copy is cheap
  const SwitchId* head_;
  IdVector<SwitchId, std::uint32_t> hosts_;
  IdVector<SwitchId, std::uint32_t> routes_;
  IdVector<SwitchId, std::uint32_t> waiting_;
  std::vector<SwitchId> order_;
  std::size_t ordered_ = 0;
};

// The routes on each channel so far, and what one more costs there.
class Traffic {
 public:
  explicit Traffic(const Fabric& fabric);

  // A channel costs the square of its strain. This adds the cost of today's mean channel for the hop itself, which
  // keeps a search that may take detours from wandering over idle channels.
  void charge_for_hops();

  void add(ChannelId channel, std::int64_t routes) {
    routes_[channel] += routes;
    const float strained = strain(channel);
    cost_[channel] = strained * strained + hop_cost_;
  }
  void add(const Tree& tree, const Flows& flows, int times);
  // Both are copies of this one that have changed since. All three end up with both changes.
  void merge(Traffic& one, Traffic& other);

  std::int64_t routes(ChannelId channel) const { return routes_[channel]; }
  // Routes, scaled up on a channel slower than the fastest.
  float strain(ChannelId channel, std::int64_t more = 0) const {
    return static_cast<float>(routes_[channel] + more) * slowness_[channel];
  }
  float cost(ChannelId channel) const { return cost_[channel]; }
  float peak_strain() const;
  float mean_strain() const;

 private:
  IdVector<ChannelId, std::int64_t> routes_;
  IdVector<ChannelId, float> slowness_;
  IdVector<ChannelId, float> cost_;
  float hop_cost_ = 0;
};

// The load of the routes to the hosts' base LIDs, as far as each of them gets.
Traffic traffic_of(const Fabric& fabric, const ForwardingTables& tables);

}  // namespace weft
