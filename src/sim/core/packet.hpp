#pragma once

#include "sim/core/network.hpp"

namespace weft::sim {

enum class PacketId : std::uint32_t {};

// One VL of one port.
struct LaneRef {
  std::uint32_t bits;

  static LaneRef of(PortId port, unsigned lane) { return {raw(port) << 4U | lane}; }
  PortId port() const { return PortId{bits >> 4U}; }
  Vl lane() const { return bits & 15U; }
};

struct alignas(32) Packet {
  enum Flag : std::uint8_t { none = 0, level_bits = 3, notification = 4, marked = 8, traced = 16, partial = 32 };

  PacketId next;  // in the one list that holds it; between shards, its time of arrival
  LaneRef held;   // the input buffer that it is in, or on its way to
  EndpointId source;
  EndpointId destination;
  Tick created;
  Tick tail;           // when its last flit gets there
  std::uint32_t goal;  // with `stage`, the routing state, which only the routing in use reads
  std::uint8_t stage;
  std::uint8_t flags;
  std::uint16_t routers;

  // Under tables, the routing state is the packet's address.
  void address(TargetId to, Sl on) {
    goal = raw(to);
    stage = on;
  }
  TargetId target() const { return TargetId{goal}; }
  Sl sl() const { return stage; }
  // Of a notification: how many hosts share the congested port, or 0 if it does not say.
  std::uint32_t senders() const { return created; }

  bool is(Flag flag) const { return (flags & flag) != 0; }
  bool is_full() const { return (flags & (notification | partial)) == 0; }
  unsigned level() const { return flags & level_bits; }
};

struct PacketQueue {
  PacketId first = no_id<PacketId>;
  PacketId last = no_id<PacketId>;

  bool empty() const { return first == no_id<PacketId>; }
};

}  // namespace weft::sim
