// What switches can tell about congestion, and what they do about it.

#include "sim/core/shard_state.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/flow_paths.hpp"

namespace weft::sim {
namespace {

std::int32_t flits_in(const ShardState& shard, const PortState& port, Tick time) {
  return static_cast<std::int32_t>(std::int64_t{time} * shard.packet_flits / port.wire.packet_time);
}

std::int32_t queued_flits(const ShardState& shard, const PortState& port) {
  const Tick soonest = shard.now + shard.network.switch_time;
  return flits_in(shard, port, std::max(port.link_free, soonest) - soonest);
}

std::int32_t owed_credits(const ShardState& shard, PortId id) {
  std::int32_t owed = shard.network.port_flits();
  for (unsigned lane = 0; lane < shard.lane_count; ++lane)
    owed -= shard.lanes[shard.network.lane_index(id, lane)].credits;
  return owed;
}

// A notice is one flit that needs no credit, like link-level flow control. It queues for the link and takes its time
// there. A link has at most one under way, and carries none that would tell nothing new.
void send_notice(ShardState& shard, PortId id, const std::vector<PortReport>& reports) {
  PortState& port = shard.ports[raw(id)];
  Notices& theirs = shard.world.notices[port.wire.peer];
  const auto alike = [&](const PortReport& a, const PortReport& b) {
    return a.congested == b.congested && std::abs(a.backlog - b.backlog) <= shard.network.port_flits() / 32 &&
           std::abs(a.minimal_share - b.minimal_share) < 0.1F;
  };
  if (theirs.arrival > shard.now ||
      std::equal(reports.begin(), reports.end(), theirs.coming.begin(), theirs.coming.end(), alike))
    return;
  std::swap(theirs.heard, theirs.coming);
  theirs.coming = reports;
  port.link_free = std::max(port.link_free, shard.now + shard.network.switch_time) + shard.link_time(port.wire, 1);
  theirs.arrival = port.link_free + port.wire.latency;
  shard.tally.notification_flits += shard.world.window.holds(shard.now) ? 1U : 0U;
}

}  // namespace

// Credits that are merely on the wire are no sign of congestion, so those of one round trip are left out.
std::int32_t backlog_of(const ShardState& shard, PortId id) {
  const PortState& port = shard.ports[raw(id)];
  const std::int32_t round_trip =
      flits_in(shard, port, shard.network.switch_time + port.wire.latency + port.wire.credit_latency) +
      shard.packet_flits;
  return port.waiting_flits + std::max(queued_flits(shard, port), owed_credits(shard, id) - round_trip);
}

PortReport update_report(ShardState& shard, PortId id) {
  PortReport& report = shard.world.reports[id];
  report.backlog = backlog_of(shard, id);
  report.congested =
      report.backlog > (report.congested ? shard.scenario.model.amlr_clear : shard.scenario.model.amlr_congested) *
                           shard.network.port_flits();
  return report;
}

// Each switch measures its links, and tells its group about the global ones.
void survey(ShardState& shard) {
  const Tick period = std::max<Tick>(1, shard.network.ticks(shard.scenario.model.amlr_notice_period));
  shard.next_survey = shard.now + period;
  std::vector<PortReport>& reports = shard.survey_scratch;
  const IdRange<PortId> own = shard.network.shards[shard.id];
  for (PortId zero = own.first; zero != own.last;) {
    const Switch& at = shard.scenario.fabric->switches[SwitchId{shard.ports[raw(zero)].wire.owner}];
    const IdRange<PortId> ports = id_range<PortId>(raw(zero), raw(zero) + at.port_count + 1U);
    reports.assign(ports.size(), {});
    for (PortId id : ports) {
      PortState& port = shard.ports[raw(id)];
      if (port.wire.kind != PortKind::local && port.wire.kind != PortKind::global) continue;
      // A moving average over about 64 packets, or 4 periods if that is longer.
      const double weight = std::min(0.25, period / (64.0 * port.wire.packet_time));
      const double share = 1.0 * std::exchange(port.minimal_packets, 0) * port.wire.packet_time / period;
      shard.world.reports[id].minimal_share +=
          static_cast<float>(weight * (share - shard.world.reports[id].minimal_share));
      if (port.wire.kind == PortKind::global) reports[port.wire.number] = update_report(shard, id);
    }
    for (PortId id : ports) {
      if (shard.scenario.kind.watch == PolicyKind::Watch::whole_group &&
          shard.ports[raw(id)].wire.kind == PortKind::local)
        send_notice(shard, id, reports);
    }
    zero = PortId{raw(ports.last) + at.hosts.size()};
  }
}

// A port that lacks credits is a victim of congestion further on, not its root, and marks nothing.
void mark_if_congested(ShardState& shard, Packet& packet, LaneRef out) {
  const CongestionControl& control = shard.scenario.control;
  PortState& port = shard.ports[raw(out.port())];
  if (port.wire.kind != PortKind::to_host &&
      (!control.marks_in_fabric || shard.lane_of(out.port(), out.lane()).credits < 2 * shard.packet_flits))
    return;
  port.marking =
      port.waiting_flits + queued_flits(shard, port) > (port.marking ? control.mark_until : control.mark_from);
  if (!port.marking || packet.is(Packet::marked) || shard.random.unit() > control.marking) return;
  packet.flags |= Packet::marked;
  shard.tally.marked += shard.world.window.holds(shard.now) ? 1U : 0U;
}

[[gnu::noinline]] Port emptiest_in_group(ShardState& shard, const Packet& packet, SwitchId at, Port in) {
  const Routing& routing = *shard.scenario.tables;
  if (routing.groups.of(at, packet.target(), packet.sl()).empty()) return routing.tables.port(at, packet.target());
  std::array<Port, no_route> ports;
  std::size_t count = 0;
  each_way(*shard.scenario.fabric, routing, at, in, packet.target(), packet.sl(),
           [&](Port port) { ports.at(count++) = port; });
  if (count == 0) return routing.tables.port(at, packet.target());
  const Model& model = shard.scenario.model;
  if (packet.is(Packet::traced))
    shard.tracer.reason =
        model.per_flow ? "its flow's port of the adaptive group" : "the emptiest port of the adaptive group";
  if (model.per_flow) return ports[way_of_flow(packet.source, packet.destination, at, count)];
  if (model.two_choices) {
    const Port one = ports[shard.random.below(count)];
    const Port other = ports[shard.random.below(count)];
    return owed_credits(shard, shard.network.port(at, one)) > owed_credits(shard, shard.network.port(at, other)) ? other
                                                                                                                 : one;
  }
  std::pair best(INT32_MAX, Port{});
  std::uint32_t ties = 0;
  for (Port port : std::span(ports).first(count)) {
    const std::int32_t backlog = backlog_of(shard, shard.network.port(at, port));
    if (backlog < best.first) ties = 0;
    if (backlog <= best.first && shard.random.below(++ties) == 0) best = {backlog, port};
  }
  return best.second;
}

}  // namespace weft::sim
