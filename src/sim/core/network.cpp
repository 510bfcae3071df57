#include "sim/core/network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include <weft/text.hpp>
#include "fabric/distances.hpp"

namespace weft::sim {
namespace {

// A dragonfly is cut between groups, where the long cables let a shard run far ahead with its state in the cache.
// Other shards must meet every few cycles, so they are larger.
void number_ports(const Fabric& fabric, const Shape& shape, bool one_shard, Network& network) {
  const std::size_t total = fabric.sockets.size() + fabric.host_count;
  if (total > 1U << 26U)
    throw InputError(fmt::format("the fabric has {} ports, and the simulator's limit is 67,108,864", grouped(total)));
  const bool by_group = !shape.group.empty();
  const std::size_t least = one_shard  ? total
                            : by_group ? std::max<std::size_t>(256, total / 256)
                                       : std::max<std::size_t>(2048, total / 64);
  network.wires.resize(total);
  network.port_zero.resize(fabric.switches.size());
  std::size_t next = 0;
  std::size_t start = 0;
  const std::vector<SwitchId> order = switches_in_shape_order(fabric, shape);
  for (std::size_t i = 0; i < order.size(); ++i) {
    network.port_zero[order[i]] = id_at<PortId>(next);
    next += fabric.switches[order[i]].port_count + 1U + fabric.switches[order[i]].hosts.size();
    if (next < total && (next - start < least || (by_group && shape.group[order[i]] == shape.group[order[i + 1]])))
      continue;
    network.shards.add(id_range<PortId>(std::exchange(start, next), next));
  }
}

class Wiring {
 public:
  Wiring(const Fabric& fabric, const Model& model, Network& network) : model_(model), network_(network) {
    for (const Model::Link& link : model.links) {
      special_[network.port(link.at, link.port)] = link;
      fastest_ = std::max(fastest_, gigabits_per_second(link.speed));
    }
    for (const Channel& channel : fabric.channels) fastest_ = std::max(fastest_, gigabits(channel.speed));
    for (EndpointId host : fabric.hosts()) fastest_ = std::max(fastest_, gigabits(fabric.endpoints[host].speed));
    network.cycle_nanoseconds = 8.0 * model.flit_bytes / fastest_;
  }

  // One direction of a cable.
  void connect(PortId from, PortId to, Wire wire, Duration latency, LinkSpeed speed) {
    double rate = gigabits(speed);
    for (PortId end : {std::min(from, to), std::max(from, to)}) {
      if (!special_.contains(end)) continue;
      latency = special_[end].latency;
      if (special_[end].speed.known()) rate = gigabits_per_second(special_[end].speed);
    }
    wire.peer = to;
    wire.peer_shard = shard_of(to);
    wire.latency = std::max<Tick>(1, network_.ticks(latency));
    wire.packet_time = static_cast<Tick>(std::lround(ticks_per_cycle * model_.flits() * fastest_ / rate));
    const auto most_queued = static_cast<unsigned>(network_.port_flits() / network_.packet_flits);
    wire.queue_time =
        static_cast<Tick>(std::min(1e9, 1.0 * wire.packet_time * std::min(model_.output_queue, most_queued)));
    network_.wires[from] = wire;
  }

  std::uint16_t shard_of(PortId port) const {
    const auto found = std::partition_point(network_.shards.begin(), network_.shards.end(),
                                            [&](IdRange<PortId> ports) { return ports.last <= port; });
    return static_cast<std::uint16_t>(found - network_.shards.begin());
  }

 private:
  double gigabits(LinkSpeed speed) const {
    return gigabits_per_second(model_.link_speeds && speed.known() ? speed : model_.default_speed);
  }

  const Model& model_;
  Network& network_;
  std::map<PortId, Model::Link> special_;
  double fastest_ = 0;
};

void connect_cables(const Fabric& fabric, const Shape& shape, const Model& model, Network& network) {
  Wiring wiring(fabric, model, network);
  for (const Channel& channel : fabric.channels) {
    const bool global = !shape.group.empty() && shape.is_global(channel);
    wiring.connect(
        network.port(channel.from, channel.from_port), network.port(channel.to, channel.to_port),
        {.owner = raw(channel.from), .number = channel.from_port, .kind = global ? PortKind::global : PortKind::local},
        global ? model.global_latency : model.link_latency, channel.speed);
  }
  for (EndpointId host : fabric.hosts()) {
    const Endpoint& end = fabric.endpoints[host];
    const Switch& home = fabric.switches[end.at];
    const PortId exit = network.port(end.at, end.switch_port);
    const PortId own{raw(network.port_zero[end.at]) + home.port_count + 1 + raw(host) - raw(home.hosts.first)};
    wiring.connect(exit, own, {.owner = raw(end.at), .number = end.switch_port, .kind = PortKind::to_host},
                   model.ejection_latency, end.speed);
    wiring.connect(own, exit, {.owner = raw(host), .kind = PortKind::of_host}, model.injection_latency, end.speed);
    network.hosts.add({end.at, exit});
  }
}

void derive_delays(const Model& model, Network& network) {
  std::uint64_t longest = 0;
  Tick slowest = 0;
  for (ShardId shard : network.shards.ids()) {
    for (PortId port : network.shards[shard]) {
      Wire& wire = network.wires[port];
      if (wire.kind == PortKind::unused) continue;
      wire.credit_latency = wire.latency + network.ticks(model.credit_delay);
      longest = std::max(longest, std::uint64_t{wire.credit_latency} + wire.queue_time);
      slowest = std::max(slowest, wire.packet_time);
      if (wire.peer_shard == raw(shard)) continue;
      network.look_ahead = std::min(
          {network.look_ahead, wire.credit_latency, wire.latency + std::max<Tick>(network.switch_time, 1) - 1});
    }
  }
  longest += 4ULL * slowest + 2ULL * network.switch_time + network.allocation_time + 16;
  if (longest > 1U << 21U)
    throw InputError("the model's latencies and output queues add up to more than the limit of 1,048,576 cycles");
  network.horizon = std::bit_ceil(static_cast<Tick>(longest));
  network.transit = slowest;
}

// The slowest of the shortest paths from a few switches.
Tick longest_path_time(const Fabric& fabric, const Network& network) {
  double longest = 0;
  for (EndpointId host : {EndpointId{0}, EndpointId{fabric.host_count - 1}}) {
    const Distances distances = distances_from(fabric, {network.hosts[host].at});
    IdVector<SwitchId, double> time(fabric.switches.size(),
                                    network.switch_time + 2.0 * network.wires[network.hosts[host].exit].latency);
    for (SwitchId at : distances.nearest_first) {
      longest = std::max(longest, time[at]);
      for (ChannelId id : fabric.leaving(at)) {
        const Channel& channel = fabric.channels[id];
        if (distances.hops[channel.to] <= distances.hops[at]) continue;
        time[channel.to] = std::max(time[channel.to], time[at] + network.switch_time +
                                                          network.wires[network.port(at, channel.from_port)].latency);
      }
    }
  }
  return static_cast<Tick>(std::min(longest, 1e8));
}

}  // namespace

Tick Network::ticks(Duration duration) const {
  return static_cast<Tick>(
      std::lround(std::min(1e8, ticks_per_cycle * duration.value / (duration.in_nanoseconds ? cycle_nanoseconds : 1))));
}

std::vector<SwitchId> switches_in_shape_order(const Fabric& fabric, const Shape& shape) {
  std::vector<SwitchId> order = fabric.switches.ids().to_vector();
  const auto key = [&](SwitchId at) {
    Coordinates place =
        shape.is_grid() ? shape.coordinates[at] : Coordinates{shape.group.empty() ? 0 : shape.group[at]};
    std::reverse(place.begin(), place.end());
    return place;
  };
  std::stable_sort(order.begin(), order.end(), [&](SwitchId a, SwitchId b) { return key(a) < key(b); });
  return order;
}

Network wire_up(const Fabric& fabric, const Shape& shape, const Model& model, unsigned lanes, bool one_shard) {
  Network network;
  network.lanes = lanes;
  network.packet_flits = static_cast<std::int32_t>(model.flits());
  network.lane_flits = static_cast<std::int32_t>(model.buffer_flits / (model.buffer_per_lane ? 1 : lanes));
  if (network.lane_flits < network.packet_flits) {
    throw InputError(fmt::format(
        "virtual cut-through needs room for a whole packet of {} flits, and buffer_flits leaves {} for each of {}",
        network.packet_flits, network.lane_flits, counted(lanes, "VL")));
  }
  network.weights.fill(network.packet_flits);
  std::copy(model.vl_weights.begin(), model.vl_weights.end(), network.weights.begin());
  number_ports(fabric, shape, one_shard, network);
  connect_cables(fabric, shape, model, network);
  network.switch_time = network.ticks(model.switch_latency);
  network.allocation_time = network.ticks(model.allocation_delay);
  network.crossing_time = static_cast<Tick>(std::ceil(ticks_per_cycle * model.flits() / model.speedup));
  derive_delays(model, network);
  network.transit += longest_path_time(fabric, network);
  return network;
}

}  // namespace weft::sim
