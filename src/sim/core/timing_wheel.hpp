#pragma once

// The future of one shard: a ring with one slot for each tick, long enough for the longest delay in the network.

#include "sim/core/pool.hpp"
#include "sim/core/world.hpp"

namespace weft::sim {

enum class EventId : std::uint32_t {};

struct Event {
  EventId next;
  std::uint32_t subject;  // a port, or a credit's lane
};

// A credit's subject has this added if it is for a single flit.
inline constexpr std::uint32_t one_flit = 1U << 31U;

// Its lists are handled in this order, so packets that have waited go first.
struct Slot {
  EventId credits = no_id<EventId>;
  EventId outputs = no_id<EventId>;
  PacketId fronts = no_id<PacketId>;
  PacketId arrivals = no_id<PacketId>;
  PacketId deliveries = no_id<PacketId>;
  EventId hosts = no_id<EventId>;
};

struct TimingWheel {
  Tick mask;  // one less than the number of slots, which is a power of two
  std::vector<Slot> slots;
  Pool<EventId, Event> events{};

  Slot& at(Tick time) { return slots[time & mask]; }
  void schedule(EventId& list, std::uint32_t subject) {
    const EventId id = events.take();
    events[id] = {std::exchange(list, id), subject};
  }
};

}  // namespace weft::sim
