#include "sim/core/shard_state.hpp"

#include <cmath>
#include "sim/schedule/playback.hpp"

namespace weft::sim {
namespace {

// Whether the host has received what its next packet depends on.
bool may_take(const ShardState& shard, const Host& host) {
  const std::uint64_t batch = shard.world.plan.traffic->batch;
  return batch == 0 || shard.world.playback || (host.drawn - 1) / batch <= host.received / batch;
}

// A closed workload has no source queue to wait in.
Tick creation_time(const ShardState& shard, const Host& host) {
  return shard.world.plan.traffic->packets_each == 0 ? host.due : shard.now;
}

// The gap to the next success of a coin tossed each cycle.
void draw_packet(ShardState& shard, EndpointId id, Host& host) {
  const RunPlan& plan = shard.world.plan;
  const Window window = shard.world.window;
  const bool was_behind = host.due < window.end();
  const Pattern* pattern = plan.traffic;
  if (pattern->packets_each != 0) {
    if (host.drawn == pattern->packets_each) host.due = never;
  } else {
    const Tick change = plan.then == nullptr ? never : window.start + window.length / 2;
    if (plan.then != nullptr && !pattern->sends[id]) host.due = std::max(host.due, change);
    const double due = host.due + ticks_per_cycle * (1 + std::floor(std::log(host.random.unit()) * host.gap_scale));
    host.due = due < never ? static_cast<Tick>(due) : never;
    if (plan.then != nullptr && host.due >= change) {
      pattern = plan.then;
      if (!pattern->sends[id]) host.due = never;
    }
  }
  if (was_behind && host.due >= window.end()) --shard.tally.hosts_behind;
  if (host.due != never) host.destination = pattern->destination(id, host.drawn++, host.random);
}

// Finds the host's next packet, and has the host woken when an operation ends.
[[gnu::noinline]] void follow_schedule(ShardState& shard, EndpointId id, Host& host) {
  Playback& playback = *shard.world.playback;
  host.destination = playback.next_packet(id, shard.now);
  host.due = host.destination == no_id<EndpointId> ? never : shard.now;
  const RankRun& run = playback.run_of(id);
  if (run.is_done() && !std::exchange(host.has_ended, true)) --shard.tally.hosts_behind;
  const PortId own = shard.network.wires[shard.network.hosts[id].exit].peer;
  shard.wake(&Slot::hosts, own, static_cast<Tick>(std::min<RankRun::Time>(run.next_end().value_or(never), never)));
}

[[gnu::noinline]] void take_scheduled_packet(ShardState& shard, EndpointId id, Host& host) {
  const PortId own = shard.network.wires[shard.network.hosts[id].exit].peer;
  shard.world.playback->note_sent(id, std::max(shard.now, shard.ports[raw(own)].link_free));
  follow_schedule(shard, id, host);
}

inline void take_packet(ShardState& shard, EndpointId id, Host& host) {
  shard.tally.created_in_window += shard.world.window.holds(host.due) ? 1U : 0U;
  shard.world.playback ? take_scheduled_packet(shard, id, host) : draw_packet(shard, id, host);
}

// Returns false if the switch has no room; a credit then wakes the host.
inline bool inject(ShardState& shard, PortId id, EndpointId destination, Tick created, bool notification) {
  PortState& port = shard.ports[raw(id)];
  const EndpointId source{port.wire.owner};
  Packet packet{{}, {}, source, destination, created, 0, 0, 0, notification ? Packet::notification : Packet::none, 0};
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
  if (port.waiting_lanes != 0) return false;

  if (source == shard.world.plan.traced && !notification && created >= shard.world.window.start &&
      shard.tracer.destination == no_id<EndpointId>) {
    packet.flags |= Packet::traced;
    shard.tracer.destination = destination;
  }
  lane.credits -= shard.flits_of(packet);
  port.link_free = shard.now + shard.link_time(port.wire, notification);
  packet.held = LaneRef::of(port.wire.peer, vl);
  packet.tail = port.link_free - ticks_per_cycle + port.wire.latency;
  const PacketId made = shard.packets.take();
  shard.packets[made] = packet;
  shard.schedule(shard.wheel.at(shard.now + port.wire.latency).arrivals, made);
  ++shard.tally.injected;
  shard.world.hosts[source].sent_in_window += !notification && shard.world.window.holds(shard.now) ? 1U : 0U;
  return true;
}

[[gnu::noinline]] void run_throttled_host(ShardState& shard, PortId id) {
  const PortState& port = shard.ports[raw(id)];
  const EndpointId source{port.wire.owner};
  Host& host = shard.world.hosts[source];
  Throttle& throttle = shard.world.throttles[source];
  if (const auto notification = shard.world.notifiers[source].next()) {
    if (!inject(shard, id, notification->to, notification->senders, true)) return;
    shard.world.notifiers[source].pop();
    return shard.wake(&Slot::hosts, id, port.link_free);
  }
  const auto has_fresh = [&] { return host.due <= shard.now && may_take(shard, host); };
  while (has_fresh() && throttle.park(host.destination, creation_time(shard, host), shard.now))
    take_packet(shard, source, host);
  Throttle::Flow* flow = throttle.ready(shard.now);
  if (flow == nullptr && !has_fresh())
    return shard.wake(&Slot::hosts, id, std::min(host.due > shard.now ? host.due : never, throttle.next_ready()));
  const EndpointId destination = flow != nullptr ? flow->destination : host.destination;
  if (!inject(shard, id, destination, flow != nullptr ? flow->parked.front().created : creation_time(shard, host),
              false))
    return;
  flow != nullptr ? throttle.unpark(*flow) : take_packet(shard, source, host);
  throttle.note_sent(shard.scenario.control, destination, shard.now, port.wire.packet_time);
  shard.wake(&Slot::hosts, id, port.link_free);
}

}  // namespace

void start_hosts(ShardState& shard) {
  const RunPlan& plan = shard.world.plan;
  for (PortId port : shard.network.shards[shard.id]) {
    if (shard.network.wires[port].kind != PortKind::of_host) continue;
    const EndpointId id{shard.network.wires[port].owner};
    if (!plan.traffic->sends[id] && (plan.then == nullptr || !plan.then->sends[id])) continue;
    Host& host = shard.world.hosts[id];
    // Seeded by host, so every routing is offered the very same packets.
    host.random = Random(plan.seed, (2ULL << 32U) + raw(id));
    const double chance = plan.load * shard.network.rate(port) / shard.packet_flits;
    host.gap_scale = chance >= 1 ? 0 : 1 / std::log1p(-chance);
    host.due = 0;
    ++shard.tally.hosts_behind;
    if (!shard.world.playback) draw_packet(shard, id, host);
    shard.wake(&Slot::hosts, port, host.due);
  }
}

[[gnu::flatten]] void run_host(ShardState& shard, PortId id) {
  const PortState& port = shard.ports[raw(id)];
  const EndpointId source{port.wire.owner};
  Host& host = shard.world.hosts[source];
  if (shard.world.playback) [[unlikely]]
    follow_schedule(shard, source, host);
  if (port.link_free > shard.now) return shard.wake(&Slot::hosts, id, port.link_free);
  if (shard.scenario.control.enabled()) return run_throttled_host(shard, id);
  if (host.due > shard.now) return shard.wake(&Slot::hosts, id, host.due);
  if (!may_take(shard, host)) return;
  if (!inject(shard, id, host.destination, creation_time(shard, host), false)) return;
  take_packet(shard, source, host);
  shard.wake(&Slot::hosts, id, std::max(host.due, port.link_free));
}

void deliver(ShardState& shard, PacketId id) {
  const Packet& packet = shard.packets[id];
  const CongestionControl& control = shard.scenario.control;
  const EndpointId self = packet.destination;
  const Tick packet_time = shard.ports[raw(packet.held.port())].wire.packet_time;
  if (!packet.is(Packet::notification)) {
    ++shard.world.hosts[self].received;
    if (shard.world.playback) shard.world.playback->note_arrived(packet.source, self, shard.now);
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
