// How packets cross switches, tick by tick.

#include "sim/policies/proof.hpp"
#include "sim/stats/statistics.hpp"
#include "sim/traffic/adapters.hpp"

namespace weft::sim {
namespace {

inline void append(ShardState& shard, PacketQueue& queue, PacketId id) {
  shard.packets[id].next = no_id<PacketId>;
  (queue.empty() ? queue.first : shard.packets[queue.last].next) = id;
  queue.last = id;
}

[[gnu::noinline]] void insert_by_age(ShardState& shard, PacketQueue& queue, PacketId id) {
  const Tick created = shard.packets[id].created;
  if (queue.empty() || shard.packets[queue.last].created <= created) return append(shard, queue, id);
  PacketId* link = &queue.first;
  while (shard.packets[*link].created <= created) link = &shard.packets[*link].next;
  shard.packets[id].next = std::exchange(*link, id);
}

inline void take_credit(ShardState& shard, std::uint32_t subject) {
  const LaneRef to{subject & ~one_flit};
  LaneState& lane = shard.lane_of(to.port(), to.lane());
  const bool starved = lane.credits < shard.packet_flits;
  lane.credits += (subject & one_flit) != 0 ? 1 : shard.packet_flits;
  if (!starved) return;
  const PortState& port = shard.ports[raw(to.port())];
  if ((port.waiting_lanes >> to.lane() & 1) != 0)
    shard.wake(port.wire.kind == PortKind::of_host ? &Slot::hosts : &Slot::outputs, to.port(), shard.now);
}

inline LaneRef route(ShardState& shard, Packet& packet) {
  const PortState& in = shard.ports[raw(packet.held.port())];
  const SwitchId at{in.wire.owner};
  if (const Routing* routing = shard.tables) {
    const Port port = routing->groups.empty() ? routing->tables.port(at, packet.target())
                                              : emptiest_in_group(shard, packet, at, in.wire.number);
    return LaneRef::of(PortId{raw(in.zero) + port}, routing->lanes.at_turn(at, in.wire.number, port)[packet.sl()]);
  }
  Senses senses(shard, packet, at);
  const Junction junction{at,           in.wire.number, packet.routers == 0 ? Vl{0} : packet.held.lane(),
                          packet.stage, packet.goal,    &senses,
                          nullptr};
  const Step step = shard.scenario.policy->route(junction);
  packet.goal = step.goal;
  packet.stage = step.stage;
  packet.flags |= step.level & Packet::level_bits;
  const HostPlace& home = shard.network.hosts[packet.destination];
  const std::uint32_t out = step.port == 0 ? raw(home.exit) : raw(in.zero) + step.port;
  if (out >= shard.world.ports.size() || shard.ports[out].zero != in.zero ||
      (step.port != 0 && shard.ports[out].wire.kind == PortKind::to_host)) [[unlikely]] {
    throw Refusal("the policy sent a packet to a port that leads to no switch, or delivered it at the wrong one");
  }
  if (shard.scenario.proof && step.port != 0) [[unlikely]]
    require_proven(*shard.scenario.fabric, *shard.scenario.proof, junction, step);
  return LaneRef::of(PortId{out}, std::min<unsigned>(step.lane, shard.lane_count - 1));
}

template <bool is_full>
inline void release_input(ShardState& shard, const Packet& packet, Tick gone) {
  const Wire& in = shard.ports[raw(packet.held.port())].wire;
  const std::uint32_t subject = LaneRef::of(in.peer, packet.held.lane()).bits | (is_full ? 0 : one_flit);
  const Tick arrival = gone - 1 + in.credit_latency;
  if constexpr (!is_full) {
    for (std::int32_t flit = 1; flit < shard.flits_of(packet); ++flit)
      shard.wheel.schedule(shard.wheel.at(arrival).credits, subject);
  }
  if (in.peer_shard == raw(shard.id)) {
    shard.wheel.schedule(shard.wheel.at(arrival).credits, subject);
  } else {
    shard.credit_mail.post(in.peer_shard, {arrival, subject});
  }
  if (!shard.fifo_inputs) return;
  LaneState& lane = shard.lane_of(packet.held.port(), packet.held.lane());
  if (lane.behind_front.empty()) {
    lane.input_free = gone + shard.network.allocation_time;
  } else {
    const PacketId next = std::exchange(lane.behind_front.first, shard.packets[lane.behind_front.first].next);
    shard.schedule(shard.wheel.at(gone + shard.network.allocation_time).fronts, next);
  }
}

// A host always has room, so the time of delivery is certain, and only a host that will react needs an event.
inline void eject(ShardState& shard, PacketId id, Tick arrival) {
  const Packet& packet = shard.packets[id];
  ++shard.tally.ejected;
  if (!packet.is(Packet::notification)) shard.tally.add(packet, arrival, shard.world.window);
  if (!shard.tally.classes.empty()) [[unlikely]]
    observe_class(shard, packet, arrival);
  if ((packet.flags & (Packet::notification | Packet::marked)) != 0 || shard.world.adapters != nullptr) {
    shard.schedule(shard.wheel.at(arrival).deliveries, id);
  } else {
    shard.packets.give_back(id);
  }
}

[[gnu::noinline]] void drop(ShardState& shard, PacketId id) {
  const Packet& packet = shard.packets[id];
  ++shard.tally.ejected;
  ++shard.tally.dropped;
  // No drain waits for it.
  if (!packet.is(Packet::notification) && shard.world.window.holds(packet.created)) --shard.tally.created_in_window;
  if (!packet.is(Packet::notification) && shard.world.adapters != nullptr) shard.world.adapters->lose(id);
  shard.packets.give_back(id);
}

template <bool is_full>
inline void cross(ShardState& shard, PacketId id, LaneRef out) {
  Packet& packet = shard.packets[id];
  PortState& port = shard.ports[raw(out.port())];
  LaneState& lane = shard.lane_of(out.port(), out.lane());
  if (shard.observed) [[unlikely]]
    observe_hop(shard, packet, out);
  const std::int32_t flits = is_full ? shard.packet_flits : shard.flits_of(packet);
  Tick crossed = shard.now + shard.network.crossing_time;
  Tick sending = port.wire.packet_time;
  if constexpr (!is_full) {
    const auto part = static_cast<Tick>(std::int64_t{shard.network.crossing_time} * flits / shard.packet_flits);
    crossed = shard.now + (packet.is(Packet::notification) ? 1 : std::max<Tick>(1, part));
    sending = shard.link_time(port.wire, flits);
  }
  shard.ports[raw(packet.held.port())].input_free = crossed;
  release_input<is_full>(shard, packet, std::max(crossed, packet.tail + 1));

  // Links start on whole cycles, and cannot send a flit before it has come in over a slower one.
  const Tick pipeline = shard.network.switch_time;
  const Tick start = std::max(std::max((shard.now + pipeline) & ~Tick{1}, shard.now), port.link_free);
  const Tick finish = std::max(start + sending, packet.tail + pipeline + ticks_per_cycle);
  port.link_free = finish;
  port.output_free = std::max(crossed + pipeline + port.wire.queue_time, finish) - pipeline - port.wire.queue_time;
  lane.output_free = crossed + shard.network.allocation_time;
  lane.flits_sent += static_cast<std::uint32_t>(flits);

  ++packet.routers;
  packet.held = LaneRef::of(port.wire.peer, out.lane());
  packet.tail = finish - ticks_per_cycle + port.wire.latency;
  if (port.wire.kind >= PortKind::to_host)
    return port.wire.kind == PortKind::dead ? drop(shard, id) : eject(shard, id, packet.tail);
  lane.credits -= flits;
  const Tick arrival = finish - sending + port.wire.latency;
  if (port.wire.peer_shard == raw(shard.id)) return shard.schedule(shard.wheel.at(arrival).arrivals, id);
  packet.next = PacketId{arrival};
  shard.packet_mail.post(port.wire.peer_shard, packet);
  shard.packets.give_back(id);
}

[[gnu::noinline]] void cross_short(ShardState& shard, PacketId id, LaneRef out) { cross<false>(shard, id, out); }

inline void forward(ShardState& shard, PacketId id, LaneRef out) {
  if (!shard.packets[id].is_full()) [[unlikely]]
    return cross_short(shard, id, out);
  cross<true>(shard, id, out);
}

// The oldest packet whose input is free. If there is none, `retry` falls to when there may be one.
inline PacketId take_waiting(ShardState& shard, PortState& port, LaneState& lane, Tick& retry) {
  constexpr unsigned most_looked_at = 32;
  PacketId before = no_id<PacketId>;
  PacketId id = lane.waiting.first;
  for (unsigned looked = 0; id != no_id<PacketId> && looked < most_looked_at; ++looked) {
    const Packet& packet = shard.packets[id];
    const Tick input_free = shard.ports[raw(packet.held.port())].input_free;
    if (input_free <= shard.now) {
      (before == no_id<PacketId> ? lane.waiting.first : shard.packets[before].next) = packet.next;
      if (id == lane.waiting.last) lane.waiting.last = before;
      port.waiting_flits -= shard.flits_of(packet);
      return id;
    }
    retry = std::min(retry, input_free);
    before = std::exchange(id, packet.next);
  }
  return no_id<PacketId>;
}

// Weighted round robin: a lane keeps the turn until it has used its weight, or cannot send.
[[gnu::noinline, gnu::flatten]] void serve(ShardState& shard, PortId id) {
  PortState& port = shard.ports[raw(id)];
  if (port.waiting_lanes == 0) return;
  if (port.output_free > shard.now) return shard.wake(&Slot::outputs, id, port.output_free);
  Tick retry = never;
  for (unsigned step = port.turn_flits > 0 ? 0 : 1, last = step + shard.lane_count; step < last; ++step) {
    const unsigned vl = port.turn + step - (port.turn + step >= shard.lane_count ? shard.lane_count : 0);
    LaneState& lane = shard.lane_of(id, vl);
    if (lane.waiting.empty() || lane.credits < shard.packet_flits) continue;
    if (lane.output_free > shard.now) {
      retry = std::min(retry, lane.output_free);
      continue;
    }
    const PacketId packet = take_waiting(shard, port, lane, retry);
    if (packet == no_id<PacketId>) continue;
    if (lane.waiting.empty()) port.waiting_lanes &= static_cast<std::uint16_t>(~(1U << vl));
    port.turn_flits = (step == 0 ? port.turn_flits : shard.network.weights[vl]) - shard.flits_of(shard.packets[packet]);
    port.turn = static_cast<Vl>(vl);
    forward(shard, packet, LaneRef::of(id, vl));
    retry = port.waiting_lanes == 0 ? never : port.output_free;
    if (port.waiting_lanes == 1U << vl) retry = std::max(retry, lane.output_free);
    break;
  }
  shard.wake(&Slot::outputs, id, retry);
}

inline void request_output(ShardState& shard, PacketId id) {
  Packet& packet = shard.packets[id];
  const LaneRef out = route(shard, packet);
  PortState& port = shard.ports[raw(out.port())];
  LaneState& lane = shard.lane_of(out.port(), out.lane());
  const Tick free =
      std::max(std::max(port.output_free, lane.output_free), shard.ports[raw(packet.held.port())].input_free);
  if (free <= shard.now && port.waiting_lanes == 0 && lane.credits >= shard.packet_flits)
    return forward(shard, id, out);
  shard.scenario.model.oldest_first ? insert_by_age(shard, lane.waiting, id) : append(shard, lane.waiting, id);
  port.waiting_lanes |= static_cast<std::uint16_t>(1U << out.lane());
  port.waiting_flits += shard.flits_of(packet);
  if (lane.credits < shard.packet_flits) return;
  if (free > shard.now) return shard.wake(&Slot::outputs, out.port(), free);
  serve(shard, out.port());
}

inline void arrive(ShardState& shard, PacketId id) {
  if (shard.fifo_inputs) {
    const LaneRef held = shard.packets[id].held;
    LaneState& lane = shard.lane_of(held.port(), held.lane());
    const Tick free = std::exchange(lane.input_free, never);
    if (free == never) return append(shard, lane.behind_front, id);
    if (free > shard.now) return shard.schedule(shard.wheel.at(free).fronts, id);
  }
  request_output(shard, id);
}

[[gnu::noinline]] void do_chores(ShardState& shard) {
  if (shard.now >= shard.next_survey) survey(shard);
  shard.next_chore = shard.next_survey;
  if (shard.world.adapters != nullptr) shard.world.adapters->run_ranks();
}

inline void run_tick(ShardState& shard) {
  Slot& due = shard.wheel.at(shard.now);
  const auto each_event = [&](EventId& list, auto handle) {
    for (EventId id = std::exchange(list, no_id<EventId>); id != no_id<EventId>;) {
      const Event event = shard.wheel.events[id];
      shard.wheel.events.give_back(std::exchange(id, event.next));
      handle(event.subject);
    }
  };
  const auto each_woken = [&](EventId& list, auto handle) {
    each_event(list, [&](std::uint32_t port) {
      // A port that was woken sooner has left its later event behind.
      if (shard.ports[port].wake_at != shard.now) return;
      shard.ports[port].wake_at = never;
      handle(PortId{port});
    });
  };
  const auto each_packet = [&](PacketId& list, auto handle) {
    for (PacketId id = std::exchange(list, no_id<PacketId>); id != no_id<PacketId>;) {
      const PacketId next = shard.packets[id].next;
      __builtin_prefetch(&shard.packets[next == no_id<PacketId> ? id : next]);
      handle(std::exchange(id, next));
    }
  };
  each_event(due.credits, [&](std::uint32_t subject) { take_credit(shard, subject); });
  each_woken(due.outputs, [&](PortId port) { serve(shard, port); });
  each_packet(due.fronts, [&](PacketId id) { request_output(shard, id); });
  each_packet(due.arrivals, [&](PacketId id) { arrive(shard, id); });
  each_packet(due.deliveries, [&](PacketId id) { deliver(shard, id); });
  each_woken(due.hosts, [&](PortId port) { run_host(shard, port); });
}

}  // namespace

// The other shards have pushed this one out of the cache. If it is about to touch most of its state, fetching that in
// order is far quicker than missing it line by line.
void Shard::warm_cache() {
  const IdRange<PortId> own = state_.network.shards[state_.id];
  const std::size_t lines = own.size() * (1 + state_.lane_count / 2) + state_.packets.capacity() / 2;
  if (state_.world.shards.size() == 1 ||
      8 * (state_.tally.injected - std::exchange(state_.injected_before, state_.tally.injected)) < lines)
    return;
  for (const std::unique_ptr<Shard>& other : state_.world.shards) {
    const std::span<const Packet> letters =
        other->state_.packet_mail.sealed_for(raw(state_.id), state_.world.windows_done + 1);
    prefetch(letters.data(), letters.size());
    __builtin_prefetch(other->state_.credit_mail.sealed_for(raw(state_.id), state_.world.windows_done + 1).data());
  }
  state_.packets.warm_up();
  state_.wheel.events.warm_up();
  prefetch(&state_.ports[raw(own.first)], own.size());
  prefetch(&state_.lane_of(own.first, 0), std::size_t{own.size()} * state_.lane_count);
}

void Shard::take_mail() {
  for (const std::unique_ptr<Shard>& other : state_.world.shards) {
    for (const Packet& packet : other->state_.packet_mail.sealed_for(raw(state_.id), state_.world.windows_done + 1)) {
      const PacketId id = state_.packets.take();
      state_.packets[id] = packet;
      state_.schedule(state_.wheel.at(raw(packet.next)).arrivals, id);
    }
    for (const CreditLetter& credit :
         other->state_.credit_mail.sealed_for(raw(state_.id), state_.world.windows_done + 1)) {
      state_.wheel.schedule(state_.wheel.at(credit.arrival).credits, credit.subject);
    }
  }
}

[[gnu::flatten]] void Shard::run_until(Tick end) {
  warm_cache();
  take_mail();
  for (; state_.now < end; ++state_.now) {
    if (state_.now >= state_.next_chore) [[unlikely]]
      do_chores(state_);
    run_tick(state_);
  }
  state_.packet_mail.seal(state_.world.windows_done);
  state_.credit_mail.seal(state_.world.windows_done);
}

}  // namespace weft::sim
