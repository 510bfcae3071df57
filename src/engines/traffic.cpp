#include "engines/traffic.hpp"

#include <algorithm>
#include <mutex>

#include "support/parallel.hpp"

namespace weft {

void read_tree(const Fabric& fabric, const ForwardingTables& tables, TargetId target, Tree& tree) {
  const std::span<const Port> ports = tables.tree(target);
  for (SwitchId at : tree.ids()) tree[at] = fabric.socket(at, ports[raw(at)]).channel;
}

void write_tree(const Fabric& fabric, const Tree& tree, TargetId target, ForwardingTables& tables) {
  const std::span<Port> ports = tables.tree(target);
  for (SwitchId at : tree.ids()) {
    ports[raw(at)] = tree[at] == no_id<ChannelId> ? no_route : fabric.channels[tree[at]].from_port;
  }
  const Endpoint& destination = fabric.endpoints[fabric.owner[target]];
  ports[raw(destination.at)] = destination.switch_port;
}

Flows::Flows(const Fabric& fabric) : waiting_(fabric.switches.size()), order_(fabric.switches.size() + 1) {
  IdVector<ChannelId, SwitchId> heads;
  heads.reserve(fabric.channels.size());
  for (const Channel& channel : fabric.channels) heads.add(channel.to);
  heads_ = std::make_shared<const IdVector<ChannelId, SwitchId>>(std::move(heads));
  head_ = heads_->data();
  for (const Switch& each : fabric.switches) hosts_.add(each.hosts.size());
}

// A switch is ready once all that forward to it are done. The counts are updated without branches, which would be
// mispredicted about half the time.
void Flows::follow(const Tree& tree) {
  routes_ = hosts_;
  for (SwitchId at : tree.ids()) waiting_[at] = tree[at] == no_id<ChannelId> ? 1 : 0;
  for (ChannelId channel : tree) {
    if (channel != no_id<ChannelId>) ++waiting_[head_[raw(channel)]];
  }
  std::size_t count = 0;
  for (SwitchId at : tree.ids()) {
    order_[count] = at;
    count += waiting_[at] == 0 ? 1U : 0U;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const SwitchId to = head_[raw(tree[order_[i]])];
    routes_[to] += routes_[order_[i]];
    order_[count] = to;
    count += --waiting_[to] == 0 ? 1U : 0U;
  }
  ordered_ = count;
}

void Flows::follow_in_order(const Tree& tree, std::span<const SwitchId> nearest_first) {
  routes_ = hosts_;
  std::size_t count = 0;
  for (auto at = nearest_first.rbegin(); at != nearest_first.rend(); ++at) {
    const std::uint32_t routes = routes_[*at];
    routes_[head_[raw(tree[*at])]] += routes;
    order_[count] = *at;
    count += routes != 0 ? 1U : 0U;
  }
  ordered_ = count;
}

Traffic::Traffic(const Fabric& fabric) : routes_(fabric.channels.size()), cost_(fabric.channels.size()) {
  double fastest = 0;
  for (const Channel& channel : fabric.channels) fastest = std::max(fastest, gigabits_per_second(channel.speed));
  for (const Channel& channel : fabric.channels) {
    slowness_.add(channel.speed.known() ? static_cast<float>(fastest / gigabits_per_second(channel.speed)) : 1);
  }
}

void Traffic::charge_for_hops() {
  const float mean = mean_strain();
  hop_cost_ = 1 + mean * mean;
  for (ChannelId channel : routes_.ids()) add(channel, 0);
}

void Traffic::add(const Tree& tree, const Flows& flows, int times) {
  for (SwitchId at : flows.farthest_first()) add(tree[at], times * std::int64_t{flows[at]});
}

void Traffic::merge(Traffic& one, Traffic& other) {
  for (ChannelId channel : routes_.ids()) {
    add(channel, one.routes_[channel] + other.routes_[channel] - 2 * routes_[channel]);
    one.routes_[channel] = other.routes_[channel] = routes_[channel];
    one.cost_[channel] = other.cost_[channel] = cost_[channel];
  }
}

float Traffic::peak_strain() const {
  float peak = 0;
  for (ChannelId channel : routes_.ids()) peak = std::max(peak, strain(channel));
  return peak;
}

float Traffic::mean_strain() const {
  double total = 0;
  for (ChannelId channel : routes_.ids()) total += strain(channel);
  return routes_.empty() ? 0 : static_cast<float>(total / static_cast<double>(routes_.size()));
}

Traffic traffic_of(const Fabric& fabric, const ForwardingTables& tables) {
  Traffic traffic(fabric);
  std::mutex adding;
  parallel_slices(fabric.host_count, [&](std::size_t begin, std::size_t end) {
    IdVector<ChannelId, std::uint32_t> routes(fabric.channels.size());
    Tree tree(fabric.switches.size());
    Flows flows(fabric);
    for (EndpointId host : id_range<EndpointId>(begin, end)) {
      read_tree(fabric, tables, fabric.endpoints[host].targets.first, tree);
      flows.follow(tree);
      for (SwitchId at : flows.farthest_first()) routes[tree[at]] += flows[at];
    }
    const std::lock_guard lock(adding);
    for (ChannelId channel : routes.ids()) traffic.add(channel, routes[channel]);
  });
  return traffic;
}

}  // namespace weft
