#include "sim/core/shard_state.hpp"

#include <cmath>

#include "sim/traffic/adapters.hpp"

namespace weft::sim {
namespace {

// The gap to the next success of a coin tossed each cycle.
void draw_packet(ShardState& shard, EndpointId id, Host& host) {
  const RunPlan& plan = shard.world.plan;
  const Window window = shard.world.window;
  const bool was_behind = host.due < window.end();
  const Pattern* pattern = plan.traffic;
  const Tick change = plan.then == nullptr ? never : window.start + window.length / 2;
  if (plan.then != nullptr && !pattern->sends[id]) host.due = std::max(host.due, change);
  const double due = host.due + ticks_per_cycle * (1 + std::floor(std::log(host.random.unit()) * host.gap_scale));
  host.due = due < never ? static_cast<Tick>(due) : never;
  if (plan.then != nullptr && host.due >= change) {
    pattern = plan.then;
    if (!pattern->sends[id]) host.due = never;
  }
  if (was_behind && host.due >= window.end()) --shard.tally.hosts_behind;
  if (host.due != never) host.destination = pattern->destination(id, host.random);
}

inline void take_packet(ShardState& shard, EndpointId id, Host& host) {
  shard.tally.created_in_window += shard.world.window.holds(host.due) ? 1U : 0U;
  draw_packet(shard, id, host);
}

inline PacketId inject(ShardState& shard, PortId id, EndpointId destination, Tick created, Packet::Flag kind,
                       std::int32_t flits) {
  const bool notification = kind == Packet::notification;
  PortState& port = shard.ports[raw(id)];
  const EndpointId source{port.wire.owner};
  Packet packet{{}, {}, source, destination, created, 0, 0, 0, kind, 0};
  unsigned vl = 0;
  if (const Routing* routing = shard.tables) {
    const TargetId target = shard.scenario.fabric->endpoints[destination].targets.first;
    packet.address(target, routing->sls.sl(source, target));
    vl = routing->lanes.at_source(source)[packet.sl()];
  } else if (shard.scenario.model.spread_injection) {
    vl = shard.random.below(shard.lane_count);
    for (unsigned tried = 1; tried < shard.lane_count && shard.lane_of(id, vl).credits < shard.packet_flits; ++tried)
      vl = (vl + 1) % shard.lane_count;
  }
  LaneState& lane = shard.lane_of(id, vl);
  port.waiting_lanes = lane.credits < shard.packet_flits ? UINT16_MAX : 0;
  if (port.waiting_lanes != 0) return no_id<PacketId>;

  if (source == shard.world.plan.traced && !notification && created >= shard.world.window.start &&
      shard.tracer.destination == no_id<EndpointId>) {
    packet.flags |= Packet::traced;
    shard.tracer.destination = destination;
  }
  lane.credits -= flits;
  lane.flits_sent += static_cast<std::uint32_t>(flits);
  port.link_free = shard.now + shard.link_time(port.wire, flits);
  packet.held = LaneRef::of(port.wire.peer, vl);
  packet.tail = port.link_free - ticks_per_cycle + port.wire.latency;
  const PacketId made = shard.packets.take();
  shard.packets[made] = packet;
  shard.schedule(shard.wheel.at(shard.now + port.wire.latency).arrivals, made);
  ++shard.tally.injected;
  shard.world.hosts[source].sent_in_window += !notification && shard.world.window.holds(shard.now) ? 1U : 0U;
  return made;
}

inline bool inject_whole(ShardState& shard, PortId id, EndpointId destination, Tick created) {
  return inject(shard, id, destination, created, Packet::none, shard.packet_flits) != no_id<PacketId>;
}

[[gnu::noinline]] void run_throttled_host(ShardState& shard, PortId id) {
  const PortState& port = shard.ports[raw(id)];
  const EndpointId source{port.wire.owner};
  Host& host = shard.world.hosts[source];
  Throttle& throttle = shard.world.throttles[source];
  if (notify(shard, id)) return;
  const auto has_fresh = [&] { return host.due <= shard.now; };
  while (has_fresh() && throttle.park(host.destination, host.due, shard.now)) take_packet(shard, source, host);
  Throttle::Flow* flow = throttle.ready(shard.now);
  if (flow == nullptr && !has_fresh())
    return shard.wake(&Slot::hosts, id, std::min(host.due > shard.now ? host.due : never, throttle.next_ready()));
  const EndpointId destination = flow != nullptr ? flow->destination : host.destination;
  if (!inject_whole(shard, id, destination, flow != nullptr ? flow->parked.front().created : host.due)) return;
  flow != nullptr ? throttle.unpark(*flow) : take_packet(shard, source, host);
  throttle.note_sent(shard.scenario.control, destination, shard.now, port.wire.packet_time);
  shard.wake(&Slot::hosts, id, port.link_free);
}

}  // namespace

PacketId inject_packet(ShardState& shard, PortId id, EndpointId destination, std::int32_t flits) {
  const PacketId made =
      inject(shard, id, destination, shard.now, flits == shard.packet_flits ? Packet::none : Packet::partial, flits);
  shard.partial_flits.resize(shard.packets.capacity());
  if (made != no_id<PacketId>) shard.partial_flits[made] = flits;
  return made;
}

bool notify(ShardState& shard, PortId id) {
  const PortState& port = shard.ports[raw(id)];
  Notifier& notifier = shard.world.notifiers[EndpointId{port.wire.owner}];
  const auto notification = notifier.next();
  if (notification &&
      inject(shard, id, notification->to, notification->senders, Packet::notification, 1) != no_id<PacketId>) {
    notifier.pop();
    shard.wake(&Slot::hosts, id, port.link_free);
  }
  return notification.has_value();
}

void start_hosts(ShardState& shard) {
  const RunPlan& plan = shard.world.plan;
  for (PortId port : shard.network.shards[shard.id]) {
    if (shard.network.wires[port].kind != PortKind::of_host) continue;
    const EndpointId id{shard.network.wires[port].owner};
    if (!plan.traffic->sends[id] && (plan.then == nullptr || !plan.then->sends[id])) continue;
    Host& host = shard.world.hosts[id];
    // Seeded by host, so every routing is offered the very same packets.
    host.random = Random(plan.seed, (2ULL << 32U) + raw(id));
    const double chance = plan.load * (plan.traffic->sends[id] ? plan.traffic->rate_of(id) : 1) *
                          shard.network.rate(port) / shard.packet_flits;
    host.gap_scale = chance >= 1 ? 0 : 1 / std::log1p(-chance);
    host.due = 0;
    ++shard.tally.hosts_behind;
    draw_packet(shard, id, host);
    shard.wake(&Slot::hosts, port, host.due);
  }
}

[[gnu::flatten]] void run_host(ShardState& shard, PortId id) {
  const PortState& port = shard.ports[raw(id)];
  const EndpointId source{port.wire.owner};
  Host& host = shard.world.hosts[source];
  if (port.link_free > shard.now) return shard.wake(&Slot::hosts, id, port.link_free);
  if (shard.world.adapters != nullptr) [[unlikely]]
    return shard.world.adapters->run(id);
  if (shard.scenario.control.enabled()) return run_throttled_host(shard, id);
  if (host.due > shard.now) return shard.wake(&Slot::hosts, id, host.due);
  if (!inject_whole(shard, id, host.destination, host.due)) return;
  take_packet(shard, source, host);
  shard.wake(&Slot::hosts, id, std::max(host.due, port.link_free));
}

void deliver(ShardState& shard, PacketId id) {
  const Packet& packet = shard.packets[id];
  const CongestionControl& control = shard.scenario.control;
  const EndpointId self = packet.destination;
  const Tick packet_time = shard.ports[raw(packet.held.port())].wire.packet_time;
  if (!packet.is(Packet::notification)) {
    if (shard.world.adapters != nullptr) shard.world.adapters->receive(id);
    if (packet.is(Packet::marked)) shard.world.notifiers[self].answer(packet.source);
    if (packet.is(Packet::marked) && control.warns_all)
      shard.world.notifiers[self].warn_all_if_widespread(self, packet.source, shard.scenario.fabric->host_count,
                                                         shard.now, packet_time);
    shard.wake(&Slot::hosts, packet.held.port(), shard.now);
  } else if (packet.senders() == 0) {
    shard.world.throttles[self].slow_down(control, packet.source, shard.now, packet_time);
  } else {
    shard.world.throttles[self].limit_to_share(control, packet.source, packet.senders(), shard.random.unit(), shard.now,
                                               packet_time);
  }
  shard.packets.give_back(id);
}

}  // namespace weft::sim
