#include <algorithm>
#include <cmath>

#include "sim/shard.hpp"

namespace weft::sim {

void Shard::start_hosts() {
  const RunPlan& plan = world_.plan;
  for (PortId port : network_.shards[id_]) {
    if (network_.wires[port].kind != PortKind::of_host) continue;
    const EndpointId id{network_.wires[port].owner};
    if (!plan.traffic->sends[id] && (plan.then == nullptr || !plan.then->sends[id])) continue;
    Host& host = world_.hosts[id];
    // Seeded by host, so every routing is offered the very same packets.
    host.random = Random(plan.seed, (2ULL << 32U) + raw(id));
    const double chance = plan.load * network_.rate(port) / packet_flits_;
    host.gap_scale = chance >= 1 ? 0 : 1 / std::log1p(-chance);
    host.due = 0;
    ++tally_.hosts_behind;
    draw_packet(id, host);
    wake(&Slot::hosts, port, host.due);
  }
}

// The gap to the next success of a coin tossed each cycle.
void Shard::draw_packet(EndpointId id, Host& host) {
  const RunPlan& plan = world_.plan;
  const Window window = world_.window;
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
  if (was_behind && host.due >= window.end()) --tally_.hosts_behind;
  if (host.due != never) host.destination = pattern->destination(id, host.drawn++, host.random);
}

inline void Shard::take_packet(EndpointId id, Host& host) {
  tally_.created_in_window += world_.window.holds(host.due) ? 1U : 0U;
  draw_packet(id, host);
}

// Returns false if the switch has no room; a credit then wakes the host.
inline bool Shard::inject(PortId id, EndpointId destination, Tick created, bool notification) {
  PortState& port = ports_[raw(id)];
  const EndpointId source{port.wire.owner};
  Packet packet{{}, {}, source, destination, created, 0, 0, 0, notification ? Packet::notification : Packet::Flag{}, 0};
  unsigned vl = 0;
  if (const Routing* routing = scenario_.tables) {
    const TargetId target = scenario_.fabric->endpoints[destination].targets.first;
    packet.goal = raw(target);
    packet.stage = routing->sls.sl(source, target);
    vl = routing->lanes.at_source(source)[packet.stage];
  } else if (scenario_.model.spread_injection) {
    vl = random_.below(lane_count_);
    for (unsigned tried = 1; tried < lane_count_ && lane_of(id, vl).credits < packet_flits_; ++tried)
      vl = (vl + 1) % lane_count_;
  }
  LaneState& lane = lane_of(id, vl);
  port.waiting_lanes = lane.credits < packet_flits_ ? UINT16_MAX : 0;
  if (port.waiting_lanes != 0) return false;

  if (source == world_.plan.traced && !notification && created >= world_.window.start &&
      traced_destination_ == no_id<EndpointId>) {
    packet.flags |= Packet::traced;
    traced_destination_ = destination;
  }
  lane.credits -= flits_of(packet);
  port.link_free = now_ + link_time(port.wire, notification);
  packet.held = LaneRef::of(port.wire.peer, vl);
  packet.tail = port.link_free - ticks_per_cycle + port.wire.latency;
  const PacketId made = packets_.take();
  packets_[made] = packet;
  schedule(slot(now_ + port.wire.latency).arrivals, made);
  ++tally_.injected;
  world_.hosts[source].sent_in_window += !notification && world_.window.holds(now_) ? 1U : 0U;
  return true;
}

[[gnu::flatten]] void Shard::run_host(PortId id) {
  const PortState& port = ports_[raw(id)];
  const EndpointId source{port.wire.owner};
  Host& host = world_.hosts[source];
  if (port.link_free > now_) return wake(&Slot::hosts, id, port.link_free);
  if (scenario_.control.enabled()) return run_throttled_host(id);
  if (host.due > now_) return wake(&Slot::hosts, id, host.due);
  if (!may_take(host)) return;
  if (!inject(id, host.destination, creation_time(host), false)) return;
  take_packet(source, host);
  wake(&Slot::hosts, id, std::max(host.due, port.link_free));
}

[[gnu::noinline]] void Shard::run_throttled_host(PortId id) {
  const PortState& port = ports_[raw(id)];
  const EndpointId source{port.wire.owner};
  Host& host = world_.hosts[source];
  Throttle& throttle = world_.throttles[source];
  if (const auto notification = world_.notifiers[source].next()) {
    if (!inject(id, notification->to, notification->senders, true)) return;
    world_.notifiers[source].pop();
    return wake(&Slot::hosts, id, port.link_free);
  }
  const auto has_fresh = [&] { return host.due <= now_ && may_take(host); };
  while (has_fresh() && throttle.park(host.destination, creation_time(host), now_)) take_packet(source, host);
  Throttle::Flow* flow = throttle.ready(now_);
  if (flow == nullptr && !has_fresh())
    return wake(&Slot::hosts, id, std::min(host.due > now_ ? host.due : never, throttle.next_ready()));
  const EndpointId destination = flow != nullptr ? flow->destination : host.destination;
  if (!inject(id, destination, flow != nullptr ? flow->parked.front().created : creation_time(host), false)) return;
  flow != nullptr ? throttle.unpark(*flow) : take_packet(source, host);
  throttle.note_sent(scenario_.control, destination, now_, port.wire.packet_time);
  wake(&Slot::hosts, id, port.link_free);
}

void Shard::deliver(PacketId id) {
  const Packet& packet = packets_[id];
  const CongestionControl& control = scenario_.control;
  const EndpointId self = packet.destination;
  const Tick packet_time = ports_[raw(packet.held.port())].wire.packet_time;
  if (!packet.is(Packet::notification)) {
    ++world_.hosts[self].received;
    if (packet.is(Packet::marked)) world_.notifiers[self].answer(packet.source);
    if (packet.is(Packet::marked) && control.warns_all)
      world_.notifiers[self].warn_all_if_widespread(self, packet.source, scenario_.fabric->host_count, now_,
                                                    packet_time);
    wake(&Slot::hosts, packet.held.port(), now_);
  } else if (packet.created == 0) {
    world_.throttles[self].slow_down(control, packet.source, now_, packet_time);
  } else {
    world_.throttles[self].limit_to_share(control, packet.source, packet.created, random_.unit(), now_, packet_time);
  }
  packets_.give_back(id);
}

}  // namespace weft::sim
