#include <algorithm>
#include <bit>

#include "sim/proof.hpp"
#include "sim/shard.hpp"
#include "support/errors.hpp"

namespace weft::sim {

Shard::Shard(World& world, ShardId id)
    : world_(world),
      scenario_(world.scenario),
      network_(scenario_.network),
      id_(id),
      ports_(world.ports.data()),
      lanes_(world.lanes.data()),
      lane_count_(network_.lanes),
      packet_flits_(network_.packet_flits),
      fifo_inputs_(!scenario_.model.virtual_output_queues),
      observed_(scenario_.control.enabled() || scenario_.kind.adaptive || world.plan.traced != no_id<EndpointId>),
      wheel_mask_(network_.horizon - 1),
      wheel_(network_.horizon),
      random_(world.plan.seed, (1ULL << 32U) + raw(id)),
      packet_mail_(network_.shards.size()),
      credit_mail_(network_.shards.size()) {
  if (scenario_.kind.watch != PolicyKind::Watch::nothing) next_survey_ = 0;
  start_hosts();
}

// The other shards have pushed this one out of the cache. If it is about to touch most of its state, fetching that in
// order is far quicker than missing it line by line.
void Shard::warm_cache() {
  const IdRange<PortId> own = network_.shards[id_];
  const std::size_t lines = own.size() * (1 + lane_count_ / 2) + packets_.capacity() / 2;
  if (world_.shards.size() == 1 || 8 * (tally_.injected - std::exchange(injected_before_, tally_.injected)) < lines)
    return;
  for (const std::unique_ptr<Shard>& other : world_.shards) {
    const std::span<const Packet> letters = other->packet_mail_.sealed_for(raw(id_), world_.windows_done + 1);
    prefetch(letters.data(), letters.size());
    __builtin_prefetch(other->credit_mail_.sealed_for(raw(id_), world_.windows_done + 1).data());
  }
  packets_.warm_up();
  events_.warm_up();
  prefetch(&ports_[raw(own.first)], own.size());
  prefetch(&lane_of(own.first, 0), std::size_t{own.size()} * lane_count_);
}

void Shard::take_mail() {
  for (const std::unique_ptr<Shard>& other : world_.shards) {
    for (const Packet& packet : other->packet_mail_.sealed_for(raw(id_), world_.windows_done + 1)) {
      const PacketId id = packets_.take();
      packets_[id] = packet;
      schedule(slot(raw(packet.next)).arrivals, id);
    }
    for (const CreditLetter& credit : other->credit_mail_.sealed_for(raw(id_), world_.windows_done + 1)) {
      schedule(slot(credit.arrival).credits, credit.subject);
    }
  }
}

inline void Shard::append(PacketQueue& queue, PacketId id) {
  packets_[id].next = no_id<PacketId>;
  (queue.empty() ? queue.first : packets_[queue.last].next) = id;
  queue.last = id;
}

inline void Shard::take_credit(std::uint32_t subject) {
  const LaneRef to{subject & ~one_flit};
  LaneState& lane = lane_of(to.port(), to.lane());
  const bool starved = lane.credits < packet_flits_;
  lane.credits += (subject & one_flit) != 0 ? 1 : packet_flits_;
  if (!starved) return;
  const PortState& port = ports_[raw(to.port())];
  if ((port.waiting_lanes >> to.lane() & 1) != 0)
    wake(port.wire.kind == PortKind::of_host ? &Slot::hosts : &Slot::outputs, to.port(), now_);
}

inline LaneRef Shard::route(Packet& packet) {
  const PortState& in = ports_[raw(packet.held.port())];
  const SwitchId at{in.wire.owner};
  if (const Routing* routing = scenario_.tables) {
    const Port port = routing->tables.port(at, TargetId{packet.goal});
    return LaneRef::of(PortId{raw(in.zero) + port}, routing->lanes.at_turn(at, in.wire.number, port)[packet.stage]);
  }
  Senses senses(*this, packet, at);
  const Junction junction{at,           in.wire.number, packet.routers == 0 ? Vl{0} : packet.held.lane(),
                          packet.stage, packet.goal,    &senses,
                          nullptr};
  const Step step = scenario_.policy->route(junction);
  packet.goal = step.goal;
  packet.stage = step.stage;
  packet.flags |= step.level & Packet::level_bits;
  const HostPlace& home = network_.hosts[packet.destination];
  const std::uint32_t out = step.port == 0 ? raw(home.exit) : raw(in.zero) + step.port;
  if (out >= world_.ports.size() || ports_[out].zero != in.zero ||
      (step.port != 0 && ports_[out].wire.kind == PortKind::to_host)) [[unlikely]] {
    throw Refusal("the policy sent a packet to a port that leads to no switch, or delivered it at the wrong one");
  }
  if (scenario_.proof && step.port != 0) [[unlikely]]
    require_proven(*scenario_.fabric, *scenario_.proof, junction, step);
  return LaneRef::of(PortId{out}, std::min<unsigned>(step.lane, lane_count_ - 1));
}

inline void Shard::release_input(const Packet& packet, Tick gone) {
  const Wire& in = ports_[raw(packet.held.port())].wire;
  const std::uint32_t subject =
      LaneRef::of(in.peer, packet.held.lane()).bits | (packet.is(Packet::notification) ? one_flit : 0);
  const Tick arrival = gone - 1 + in.credit_latency;
  if (in.peer_shard == raw(id_)) {
    schedule(slot(arrival).credits, subject);
  } else {
    credit_mail_.post(in.peer_shard, {arrival, subject});
  }
  if (!fifo_inputs_) return;
  LaneState& lane = lane_of(packet.held.port(), packet.held.lane());
  if (lane.behind_front.empty()) {
    lane.input_free = gone + network_.allocation_time;
  } else {
    const PacketId next = std::exchange(lane.behind_front.first, packets_[lane.behind_front.first].next);
    schedule(slot(gone + network_.allocation_time).fronts, next);
  }
}

// A host always has room, so the time of delivery is certain, and only a host that will react needs an event.
inline void Shard::eject(PacketId id, Tick arrival) {
  const Packet& packet = packets_[id];
  ++tally_.ejected;
  if (!packet.is(Packet::notification)) tally_.add(packet, arrival, world_.window);
  if ((packet.flags & (Packet::notification | Packet::marked)) != 0 || world_.plan.traffic->batch != 0) {
    schedule(slot(arrival).deliveries, id);
  } else {
    packets_.give_back(id);
  }
}

inline void Shard::forward(PacketId id, LaneRef out) {
  Packet& packet = packets_[id];
  PortState& port = ports_[raw(out.port())];
  LaneState& lane = lane_of(out.port(), out.lane());
  if (observed_) [[unlikely]]
    observe_hop(packet, out);
  const bool notification = packet.is(Packet::notification);
  const Tick crossed = now_ + (notification ? 1 : network_.crossing_time);
  const Tick sending = link_time(port.wire, notification);
  ports_[raw(packet.held.port())].input_free = crossed;
  release_input(packet, std::max(crossed, packet.tail + 1));

  // Links start on whole cycles, and cannot send a flit before it has come in over a slower one.
  const Tick pipeline = network_.switch_time;
  const Tick start = std::max(std::max((now_ + pipeline) & ~Tick{1}, now_), port.link_free);
  const Tick finish = std::max(start + sending, packet.tail + pipeline + ticks_per_cycle);
  port.link_free = finish;
  port.output_free = std::max(crossed + pipeline + port.wire.queue_time, finish) - pipeline - port.wire.queue_time;
  lane.output_free = crossed + network_.allocation_time;
  lane.flits_sent += static_cast<std::uint32_t>(flits_of(packet));

  ++packet.routers;
  packet.held = LaneRef::of(port.wire.peer, out.lane());
  packet.tail = finish - ticks_per_cycle + port.wire.latency;
  if (port.wire.kind == PortKind::to_host) return eject(id, packet.tail);
  lane.credits -= flits_of(packet);
  const Tick arrival = finish - sending + port.wire.latency;
  if (port.wire.peer_shard == raw(id_)) return schedule(slot(arrival).arrivals, id);
  packet.next = PacketId{arrival};
  packet_mail_.post(port.wire.peer_shard, packet);
  packets_.give_back(id);
}

// The oldest packet whose input is free. If there is none, `retry` falls to when there may be one.
inline PacketId Shard::take_waiting(PortState& port, LaneState& lane, Tick& retry) {
  constexpr unsigned most_looked_at = 32;
  PacketId before = no_id<PacketId>;
  PacketId id = lane.waiting.first;
  for (unsigned looked = 0; id != no_id<PacketId> && looked < most_looked_at; ++looked) {
    const Packet& packet = packets_[id];
    const Tick input_free = ports_[raw(packet.held.port())].input_free;
    if (input_free <= now_) {
      (before == no_id<PacketId> ? lane.waiting.first : packets_[before].next) = packet.next;
      if (id == lane.waiting.last) lane.waiting.last = before;
      port.waiting_flits -= flits_of(packet);
      return id;
    }
    retry = std::min(retry, input_free);
    before = std::exchange(id, packet.next);
  }
  return no_id<PacketId>;
}

// Weighted round robin: a lane keeps the turn until it has used its weight, or cannot send.
[[gnu::noinline, gnu::flatten]] void Shard::serve(PortId id) {
  PortState& port = ports_[raw(id)];
  if (port.waiting_lanes == 0) return;
  if (port.output_free > now_) return wake(&Slot::outputs, id, port.output_free);
  Tick retry = never;
  for (unsigned step = port.turn_flits > 0 ? 0 : 1, last = step + lane_count_; step < last; ++step) {
    const unsigned vl = port.turn + step - (port.turn + step >= lane_count_ ? lane_count_ : 0);
    LaneState& lane = lane_of(id, vl);
    if (lane.waiting.empty() || lane.credits < packet_flits_) continue;
    if (lane.output_free > now_) {
      retry = std::min(retry, lane.output_free);
      continue;
    }
    const PacketId packet = take_waiting(port, lane, retry);
    if (packet == no_id<PacketId>) continue;
    if (lane.waiting.empty()) port.waiting_lanes &= static_cast<std::uint16_t>(~(1U << vl));
    port.turn_flits = (step == 0 ? port.turn_flits : network_.weights[vl]) - flits_of(packets_[packet]);
    port.turn = static_cast<Vl>(vl);
    forward(packet, LaneRef::of(id, vl));
    retry = port.waiting_lanes == 0 ? never : port.output_free;
    if (port.waiting_lanes == 1U << vl) retry = std::max(retry, lane.output_free);
    break;
  }
  wake(&Slot::outputs, id, retry);
}

inline void Shard::request_output(PacketId id) {
  Packet& packet = packets_[id];
  const LaneRef out = route(packet);
  PortState& port = ports_[raw(out.port())];
  LaneState& lane = lane_of(out.port(), out.lane());
  const Tick free = std::max(std::max(port.output_free, lane.output_free), ports_[raw(packet.held.port())].input_free);
  if (free <= now_ && port.waiting_lanes == 0 && lane.credits >= packet_flits_) return forward(id, out);
  append(lane.waiting, id);
  port.waiting_lanes |= static_cast<std::uint16_t>(1U << out.lane());
  port.waiting_flits += flits_of(packet);
  if (lane.credits < packet_flits_) return;
  if (free > now_) return wake(&Slot::outputs, out.port(), free);
  serve(out.port());
}

inline void Shard::arrive(PacketId id) {
  if (fifo_inputs_) {
    const LaneRef held = packets_[id].held;
    LaneState& lane = lane_of(held.port(), held.lane());
    const Tick free = std::exchange(lane.input_free, never);
    if (free == never) return append(lane.behind_front, id);
    if (free > now_) return schedule(slot(free).fronts, id);
  }
  request_output(id);
}

inline void Shard::run_tick() {
  Slot& due = slot(now_);
  const auto each_event = [&](EventId& list, auto handle) {
    for (EventId id = std::exchange(list, no_id<EventId>); id != no_id<EventId>;) {
      const Event event = events_[id];
      events_.give_back(std::exchange(id, event.next));
      handle(event.subject);
    }
  };
  const auto each_woken = [&](EventId& list, auto handle) {
    each_event(list, [&](std::uint32_t port) {
      // A port that was woken sooner has left its later event behind.
      if (ports_[port].wake_at != now_) return;
      ports_[port].wake_at = never;
      handle(PortId{port});
    });
  };
  const auto each_packet = [&](PacketId& list, auto handle) {
    for (PacketId id = std::exchange(list, no_id<PacketId>); id != no_id<PacketId>;) {
      const PacketId next = packets_[id].next;
      __builtin_prefetch(&packets_[next == no_id<PacketId> ? id : next]);
      handle(std::exchange(id, next));
    }
  };
  each_event(due.credits, [&](std::uint32_t subject) { take_credit(subject); });
  each_woken(due.outputs, [&](PortId port) { serve(port); });
  each_packet(due.fronts, [&](PacketId id) { request_output(id); });
  each_packet(due.arrivals, [&](PacketId id) { arrive(id); });
  each_packet(due.deliveries, [&](PacketId id) { deliver(id); });
  each_woken(due.hosts, [&](PortId port) { run_host(port); });
}

[[gnu::flatten]] void Shard::run_until(Tick end) {
  warm_cache();
  take_mail();
  for (; now_ < end; ++now_) {
    if (now_ == next_survey_) [[unlikely]]
      survey();
    run_tick();
  }
  packet_mail_.seal(world_.windows_done);
  credit_mail_.seal(world_.windows_done);
}

}  // namespace weft::sim
