#include "engines/balance/channel_loads.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <weft/analysis.hpp>

#include "engines/balance/counted_demand.hpp"

namespace weft {

void read_tree(const Fabric& fabric, const ForwardingTables& tables, TargetId target, Tree& tree) {
  const std::span<const Port> ports = tables.tree(target);
  for (SwitchId at : tree.ids()) tree[at] = fabric.channel_at(at, ports[raw(at)]);
}

void write_tree(const Fabric& fabric, const Tree& tree, TargetId target, ForwardingTables& tables) {
  const std::span<Port> ports = tables.tree(target);
  std::transform(tree.begin(), tree.end(), ports.begin(), [exits = fabric.exit_ports.data()](ChannelId channel) {
    return channel == no_id<ChannelId> ? no_route : exits[raw(channel)];
  });
  const Endpoint& destination = fabric.endpoints[fabric.owner[target]];
  ports[raw(destination.at)] = destination.switch_port;
}

TreeLoads::TreeLoads(const Fabric& fabric)
    : fabric_(&fabric),
      tree_(fabric.switches.size()),
      waiting_(fabric.switches.size()),
      order_(fabric.switches.size() + 1),
      depth_(fabric.switches.size()),
      onward_(fabric.switches.size()),
      steps_(fabric.switches.size()) {
  for (const Switch& each : fabric.switches) {
    hosts_.add(each.hosts.size());
    first_sockets_.add(each.first_socket);
  }
}

void TreeLoads::aim_at(EndpointId host, const ChannelLoads& traffic) {
  if (traffic.demand() != nullptr) traffic.demand()->starting_for(host, hosts_);
}

// A switch is ready once all that forward to it are done. The counts are updated without branches, which would be
// mispredicted about half the time.
void TreeLoads::follow(const Tree& tree) {
  routes_ = hosts_;
  for (SwitchId at : tree.ids()) waiting_[at] = tree[at] == no_id<ChannelId> ? 1 : 0;
  for (ChannelId channel : tree) {
    if (channel != no_id<ChannelId>) ++waiting_[head(channel)];
  }
  std::size_t count = 0;
  for (SwitchId at : tree.ids()) {
    order_[count] = at;
    count += waiting_[at] == 0 ? 1U : 0U;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const SwitchId to = head(tree[order_[i]]);
    routes_[to] += routes_[order_[i]];
    order_[count] = to;
    count += --waiting_[to] == 0 ? 1U : 0U;
  }
  ordered_ = count;
  sorted_ = false;
}

bool TreeLoads::keeps_order(const Tree& tree) {
  if (!sorted_ ||
      tree.size() - static_cast<std::size_t>(std::count(tree.begin(), tree.end(), no_id<ChannelId>)) != ordered_)
    return false;
  for (std::size_t i = 0; i < ordered_; ++i) {
    const ChannelId channel = tree[order_[i]];
    if (channel == no_id<ChannelId>) return false;
    onward_[i] = head(channel);
    if (depth_[onward_[i]] >= depth_[order_[i]]) return false;
  }
  return true;
}

void TreeLoads::sort_by_depth(const Tree& tree) {
  std::fill(depth_.begin(), depth_.end(), 0);
  std::vector<std::uint32_t> places(1);
  for (std::size_t i = ordered_; i-- > 0;) {
    const std::uint32_t depth = depth_[order_[i]] = depth_[head(tree[order_[i]])] + 1;
    if (depth == places.size()) places.push_back(0);
    ++places[depth];
  }
  std::exclusive_scan(places.rbegin(), places.rend(), places.rbegin(), 0U);
  for (SwitchId at : tree.ids()) {
    if (depth_[at] > 0) order_[places[depth_[at]]++] = at;
  }
  sorted_ = true;
}

void TreeLoads::follow_like_last(const Tree& tree) {
  if (!keeps_order(tree)) {
    follow(tree);
    return sort_by_depth(tree);
  }
  routes_ = hosts_;
  for (std::size_t i = 0; i < ordered_; ++i) routes_[onward_[i]] += routes_[order_[i]];
}

void TreeLoads::count(const ForwardingTables& tables, TargetId target, int times, ChannelLoads& traffic) {
  read_tree(*fabric_, tables, target, tree_);
  follow(tree_);
  traffic.add(tree_, *this, times);
}

// In two loops, since a CPU that guards against speculative store bypass holds every load until the addresses of all
// earlier stores are known.
void TreeLoads::count_in_order(std::span<const Port> ports, std::span<const SwitchId> nearest_first, int times,
                               ChannelLoads& traffic) {
  for (std::size_t i = 0; i < nearest_first.size(); ++i) {
    const SwitchId at = nearest_first[i];
    const ChannelId channel = fabric_->socket_channels[first_sockets_[at] + ports[raw(at)]];
    steps_[i] = {at, head(channel), channel};
  }
  count_steps(std::span(steps_).first(nearest_first.size()), times, traffic);
}

void TreeLoads::count_steps(std::span<const TreeStep> nearest_first, int times, ChannelLoads& traffic) {
  routes_ = hosts_;
  for (std::size_t i = nearest_first.size(); i-- > 0;) {
    const TreeStep step = nearest_first[i];
    const std::uint32_t routes = routes_[step.from];
    routes_[step.to] += routes;
    traffic.add(step.channel, times * std::int64_t{routes});
  }
}

ChannelLoads::ChannelLoads(const Fabric& fabric, const Demand& demand)
    : routes_(fabric.channels.size()), cost_(fabric.channels.size()) {
  if (!demand.flows.empty()) demand_ = std::make_shared<CountedDemand>(fabric, demand);
  double fastest = 0;
  for (const Channel& channel : fabric.channels) fastest = std::max(fastest, gigabits_per_second(channel.speed));
  for (const Channel& channel : fabric.channels) {
    slowness_.add(channel.speed.known() ? static_cast<float>(fastest / gigabits_per_second(channel.speed)) : 1);
  }
  // A real hop also costs its load. This is what one costs at four times the mean, so that a weight outweighs a busy
  // detour as it does in OpenSM.
  constexpr float busy_hop = 17;
  for (std::uint8_t weight : fabric.hop_weights) extra_hops_.add(busy_hop * static_cast<float>(weight - 1));
}

float ChannelLoads::routes_per_pair() const { return demand_ ? demand_->routes_per_pair() : 1; }

void ChannelLoads::charge_for_hops() {
  const float mean = mean_strain();
  hop_cost_ = 1 + mean * mean;
  for (ChannelId channel : routes_.ids()) add(channel, 0);
}

void ChannelLoads::add(const Tree& tree, const TreeLoads& tree_loads, int times) {
  for (SwitchId at : tree_loads.farthest_first()) add(tree[at], times * std::int64_t{tree_loads[at]});
}

void ChannelLoads::add(const RouteCounts& more) {
  std::transform(routes_.begin(), routes_.end(), more.begin(), routes_.begin(), std::plus<>());
  std::transform(routes_.begin(), routes_.end(), slowness_.begin(), cost_.begin(),
                 [hop_cost = hop_cost_](std::uint32_t routes, float slowness) {
                   return price(static_cast<float>(routes) * slowness, hop_cost);
                 });
  for (ChannelId channel : extra_hops_.ids()) add(channel, 0);
}

float ChannelLoads::peak_strain() const {
  float peak = 0;
  for (ChannelId channel : routes_.ids()) peak = std::max(peak, strain(channel));
  return peak;
}

float ChannelLoads::mean_strain() const {
  double total = 0;
  for (ChannelId channel : routes_.ids()) total += strain(channel);
  return routes_.empty() ? 0 : static_cast<float>(total / static_cast<double>(routes_.size()));
}

ChannelLoads traffic_of(const Fabric& fabric, const ForwardingTables& tables, const Demand& demand) {
  ChannelLoads traffic(fabric, demand);
  if (traffic.demand() == nullptr) {
    const IdVector<ChannelId, std::uint64_t> routes = routes_started(fabric, tables);
    for (ChannelId channel : routes.ids()) traffic.add(channel, static_cast<std::uint32_t>(routes[channel]));
    return traffic;
  }
  TreeLoads tree_loads(fabric);
  for (EndpointId host : fabric.hosts()) {
    tree_loads.aim_at(host, traffic);
    tree_loads.count(tables, fabric.endpoints[host].targets.first, +1, traffic);
  }
  return traffic;
}

}  // namespace weft
