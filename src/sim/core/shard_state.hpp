#pragma once

// What the jobs of one shard work on: switching, hosts, the congestion monitor and the observer.

#include "sim/core/outbox.hpp"
#include "sim/core/timing_wheel.hpp"

namespace weft::sim {

struct CreditLetter {
  Tick arrival;
  std::uint32_t subject;
};

// The one packet that a run follows.
struct Tracer {
  std::vector<std::pair<unsigned, Point::Hop>> hops;
  EndpointId destination = no_id<EndpointId>;
  std::string reason;  // for the hop that is being decided
};

struct ShardState {
  ShardState(World& shared, ShardId own);

  World& world;
  const Scenario& scenario;
  const Network& network;
  ShardId id;
  // Copies of what every hop reads.
  const Routing* tables;
  PortState* ports;
  LaneState* lanes;
  unsigned lane_count;
  std::int32_t packet_flits;
  bool fifo_inputs;
  bool observed;  // some hops need more than forwarding

  Tick now = 0;
  Tick next_survey = never;
  Tick next_chore = 0;  // a survey, or something that the ranks of a closed workload do
  std::uint64_t injected_before = 0;
  TimingWheel wheel;
  Pool<PacketId, Packet> packets;
  IdVector<PacketId, std::int32_t> partial_flits;
  Random random;
  Tally tally;
  Tracer tracer;
  std::vector<PortReport> survey_scratch;
  Outbox<Packet> packet_mail;
  Outbox<CreditLetter> credit_mail;

  LaneState& lane_of(PortId port, unsigned lane) const { return lanes[std::size_t{raw(port)} * lane_count + lane]; }
  std::int32_t flits_of(const Packet& packet) const {
    if (packet.is_full()) [[likely]]
      return packet_flits;
    return packet.is(Packet::notification) ? 1 : partial_flits[packets.id_of(packet)];
  }
  Tick link_time(const Wire& wire, std::int32_t flits) const {
    if (flits == packet_flits) [[likely]]
      return wire.packet_time;
    return std::max(ticks_per_cycle, static_cast<Tick>(std::int64_t{wire.packet_time} * flits / packet_flits));
  }
  void schedule(PacketId& list, PacketId packet) { packets[packet].next = std::exchange(list, packet); }
  // Has a port looked at by that time.
  void wake(EventId Slot::*list, PortId sleeper, Tick time) {
    PortState& port = ports[raw(sleeper)];
    if (time >= port.wake_at) return;
    port.wake_at = std::min(time, now + wheel.mask);
    wheel.schedule(wheel.at(port.wake_at).*list, raw(sleeper));
  }
};

// What switches can tell about congestion, and what they do about it; see sim/congestion/monitor.cpp.

// In flits.
std::int32_t backlog_of(const ShardState& shard, PortId id);
// The way that a switch with adaptive groups takes. Ties fall at random.
Port emptiest_in_group(ShardState& shard, const Packet& packet, SwitchId at, Port in);
PortReport update_report(ShardState& shard, PortId id);
void survey(ShardState& shard);
void mark_if_congested(ShardState& shard, Packet& packet, LaneRef out);

// The hosts of one shard: they draw packets, send them when there is room, and answer those that arrive.
void start_hosts(ShardState& shard);
void run_host(ShardState& shard, PortId id);
// Returns no packet if the switch has no room; a credit then wakes the host.
PacketId inject_packet(ShardState& shard, PortId id, EndpointId destination, std::int32_t flits);
// Returns whether the host had a notification to send.
bool notify(ShardState& shard, PortId id);
void deliver(ShardState& shard, PacketId id);

}  // namespace weft::sim
