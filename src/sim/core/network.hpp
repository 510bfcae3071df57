#pragma once

// A fabric under a model: every rate and delay resolved into ticks.

#include <array>
#include <cmath>

#include <weft/model.hpp>
#include <weft/routing.hpp>

namespace weft::sim {

// Half a cycle, which is one step of a crossbar with a speed-up of 2.
using Tick = std::uint32_t;
inline constexpr Tick ticks_per_cycle = 2;
inline constexpr Tick never = UINT32_MAX;
// For a clock that is turned back by so much.
inline void turn_back(Tick& time, Tick by) { time = time == never ? never : time - std::min(time, by); }

// A switch's ports lie together, from port 0 on, and are followed by the ports of its hosts.
enum class PortId : std::uint32_t {};
// Switches that one thread steps through time together. The split depends only on the fabric, never on the threads.
enum class ShardId : std::uint32_t {};

enum class PortKind : std::uint8_t { unused, local, global, of_host, to_host, dead };

struct Wire {
  PortId peer{};
  std::uint32_t owner = 0;  // the switch, or for a host's own port the host
  Tick latency = 0;
  Tick credit_latency = 0;  // for what this port has received
  Tick packet_time = 0;
  Tick queue_time = 0;  // how far behind the link may be when a packet crosses the switch
  std::uint16_t peer_shard = 0;
  Port number = 0;
  PortKind kind = PortKind::unused;
};

struct HostPlace {
  SwitchId at;
  PortId exit;  // the switch's port
};

struct Network {
  IdVector<PortId, Wire> wires;
  IdVector<SwitchId, PortId> port_zero;
  IdVector<EndpointId, HostPlace> hosts;
  IdVector<ShardId, IdRange<PortId>> shards;

  unsigned lanes = 1;
  std::int32_t packet_flits = 1;
  std::int32_t lane_flits = 1;  // the buffer of one VL
  std::array<std::int32_t, data_vl_count> weights{};
  Tick switch_time = 0;
  Tick allocation_time = 0;
  Tick crossing_time = 1;
  Tick look_ahead = never;  // nothing reaches another shard sooner
  Tick horizon = 0;         // a power of two; no event lies as far ahead
  Tick transit = 0;         // about the longest latency in an idle network
  double cycle_nanoseconds = 1;

  PortId port(SwitchId at, Port number) const { return PortId{raw(port_zero[at]) + number}; }
  std::size_t lane_index(PortId port, unsigned lane) const { return std::size_t{raw(port)} * lanes + lane; }
  std::int32_t port_flits() const { return lane_flits * static_cast<std::int32_t>(lanes); }
  Tick ticks(Duration duration) const;
  double cycles(Duration duration) const { return duration.value / (duration.in_nanoseconds ? cycle_nanoseconds : 1); }
  // In flits for each cycle; infinite if only its link limits it.
  double adapter_rate(const Model& model) const {
    return model.adapter_gbps > 0 ? model.adapter_gbps * cycle_nanoseconds / (8 * model.flit_bytes) : INFINITY;
  }
  // As a share of the fastest link's.
  double rate(PortId port) const { return packet_flits * 1.0 * ticks_per_cycle / wires[port].packet_time; }
};

// By group or grid position, so that neighbours in the list are neighbours in the fabric.
std::vector<SwitchId> switches_in_shape_order(const Fabric& fabric, const Shape& shape);

// Throws InputError if the model cannot work, as when a buffer is smaller than a packet.
Network wire_up(const Fabric& fabric, const Shape& shape, const Model& model, unsigned lanes, bool one_shard);

}  // namespace weft::sim
