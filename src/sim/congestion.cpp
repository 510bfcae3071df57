// What switches can tell about congestion, and what they do about it.

#include <algorithm>
#include <cmath>

#include "sim/shard.hpp"
#include "support/errors.hpp"

namespace weft::sim {

std::int32_t Shard::flits_in(const PortState& port, Tick time) const {
  return static_cast<std::int32_t>(std::int64_t{time} * packet_flits_ / port.wire.packet_time);
}

std::int32_t Shard::queued_flits(const PortState& port) const {
  const Tick soonest = now_ + network_.switch_time;
  return flits_in(port, std::max(port.link_free, soonest) - soonest);
}

// Credits that are merely on the wire are no sign of congestion, so those of one round trip are left out.
std::int32_t Shard::backlog(PortId id) const {
  const PortState& port = ports_[raw(id)];
  std::int32_t owed = network_.port_flits();
  for (unsigned lane = 0; lane < lane_count_; ++lane) owed -= lanes_[network_.lane_index(id, lane)].credits;
  const std::int32_t round_trip =
      flits_in(port, network_.switch_time + port.wire.latency + port.wire.credit_latency) + packet_flits_;
  return port.waiting_flits + std::max(queued_flits(port), owed - round_trip);
}

PortReport Shard::update_report(PortId id) {
  PortReport& report = world_.reports[id];
  report.backlog = backlog(id);
  report.congested = report.backlog > (report.congested ? scenario_.model.amlr_clear : scenario_.model.amlr_congested) *
                                          network_.port_flits();
  return report;
}

// Each switch measures its links, and tells its group about the global ones.
void Shard::survey() {
  const Tick period = std::max<Tick>(1, network_.ticks(scenario_.model.amlr_notice_period));
  next_survey_ = now_ + period;
  std::vector<PortReport>& reports = survey_scratch_;
  const IdRange<PortId> own = network_.shards[id_];
  for (PortId zero = own.first; zero != own.last;) {
    const Switch& at = scenario_.fabric->switches[SwitchId{ports_[raw(zero)].wire.owner}];
    const IdRange<PortId> ports = id_range<PortId>(raw(zero), raw(zero) + at.port_count + 1U);
    reports.assign(ports.size(), {});
    for (PortId id : ports) {
      PortState& port = ports_[raw(id)];
      if (port.wire.kind != PortKind::local && port.wire.kind != PortKind::global) continue;
      // A moving average over about 64 packets, or 4 periods if that is longer.
      const double weight = std::min(0.25, period / (64.0 * port.wire.packet_time));
      const double share = 1.0 * std::exchange(port.minimal_packets, 0) * port.wire.packet_time / period;
      world_.reports[id].minimal_share += static_cast<float>(weight * (share - world_.reports[id].minimal_share));
      if (port.wire.kind == PortKind::global) reports[port.wire.number] = update_report(id);
    }
    for (PortId id : ports) {
      if (scenario_.kind.watch == PolicyKind::Watch::whole_group && ports_[raw(id)].wire.kind == PortKind::local)
        send_notice(id, reports);
    }
    zero = PortId{raw(ports.last) + at.hosts.size()};
  }
}

// A notice is one flit that needs no credit, like link-level flow control. It queues for the link and takes its time
// there. A link has at most one under way, and carries none that would tell nothing new.
void Shard::send_notice(PortId id, const std::vector<PortReport>& reports) {
  PortState& port = ports_[raw(id)];
  Notices& theirs = world_.notices[port.wire.peer];
  const auto alike = [&](const PortReport& a, const PortReport& b) {
    return a.congested == b.congested && std::abs(a.backlog - b.backlog) <= network_.port_flits() / 32 &&
           std::abs(a.minimal_share - b.minimal_share) < 0.1F;
  };
  if (theirs.arrival > now_ ||
      std::equal(reports.begin(), reports.end(), theirs.coming.begin(), theirs.coming.end(), alike))
    return;
  std::swap(theirs.heard, theirs.coming);
  theirs.coming = reports;
  port.link_free = std::max(port.link_free, now_ + network_.switch_time) + link_time(port.wire, true);
  theirs.arrival = port.link_free + port.wire.latency;
  tally_.notification_flits += world_.window.holds(now_) ? 1U : 0U;
}

// A port that lacks credits is a victim of congestion further on, not its root, and marks nothing.
void Shard::mark_if_congested(Packet& packet, LaneRef out) {
  const CongestionControl& control = scenario_.control;
  PortState& port = ports_[raw(out.port())];
  if (port.wire.kind != PortKind::to_host &&
      (!control.marks_in_fabric || lane_of(out.port(), out.lane()).credits < 2 * packet_flits_))
    return;
  port.marking = port.waiting_flits + queued_flits(port) > (port.marking ? control.mark_until : control.mark_from);
  if (!port.marking || packet.is(Packet::marked) || random_.unit() > control.marking) return;
  packet.flags |= Packet::marked;
  tally_.marked += world_.window.holds(now_) ? 1U : 0U;
}

SwitchId Senses::destination() const { return shard_.network_.hosts[packet_.destination].at; }
Random& Senses::random() { return shard_.random_; }
std::int32_t Senses::port_buffer() const { return shard_.network_.port_flits(); }

PortId Senses::link(SwitchId at, Port port) const {
  if (shard_.scenario_.fabric->socket(at, port).channel == no_id<ChannelId>)
    throw Refusal("the policy asks about a port that leads to no switch");
  return shard_.network_.port(at, port);
}

std::int32_t Senses::backlog(Port port) const { return shard_.backlog(link(at_, port)); }

PortReport Senses::own_report(Port port) {
  if (shard_.world_.reports.empty()) throw Refusal("the policy reads reports, but does not declare what it watches");
  return shard_.update_report(link(at_, port));
}

PortReport Senses::heard(Port via, Port theirs) const {
  if (shard_.world_.notices.empty()) return {};
  const Notices& notices = shard_.world_.notices[link(at_, via)];
  const std::vector<PortReport>& known = notices.arrival <= shard_.now_ ? notices.coming : notices.heard;
  return theirs < known.size() ? known[theirs] : PortReport{};
}

std::int32_t Senses::backlog_at(SwitchId at, Port port) const {
  if (!shard_.scenario_.kind.oracle)
    throw Refusal("the policy reads another switch's queue, but is not declared an oracle");
  return shard_.backlog(link(at, port));
}

}  // namespace weft::sim
