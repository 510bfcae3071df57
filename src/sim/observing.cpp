// What is recorded about single packets, away from the fast path.

#include "sim/shard.hpp"

namespace weft::sim {

void Shard::observe_hop(Packet& packet, LaneRef out) {
  PortState& port = ports_[raw(out.port())];
  if (packet.is(Packet::notification)) {
    tally_.notification_flits += port.wire.kind != PortKind::to_host && world_.window.holds(now_) ? 1U : 0U;
    return;
  }
  port.minimal_packets += packet.level() == 0 ? 1U : 0U;
  if (scenario_.control.enabled()) mark_if_congested(packet, out);
  if (port.wire.kind == PortKind::to_host && !world_.newest.empty()) observe_order(packet);
  if (!packet.is(Packet::traced)) return;
  std::string reason = std::exchange(traced_reason_, "");
  if (reason.empty())
    reason = port.wire.kind == PortKind::to_host ? "the destination's port"
             : scenario_.tables != nullptr       ? "the forwarding table"
                                                 : "the only way on";
  trace_.emplace_back(packet.routers, Point::Hop{1.0 * now_ / ticks_per_cycle, SwitchId{port.wire.owner},
                                                 port.wire.number, out.lane(), reason});
}

void Shard::observe_order(const Packet& packet) {
  std::vector<Tick>& from = world_.newest[packet.destination];
  if (from.empty()) return;
  Tick& newest = from[raw(packet.source)];
  if (world_.window.holds(now_)) {
    ++tally_.order_checked;
    tally_.out_of_order += packet.created < newest ? 1U : 0U;
  }
  newest = std::max(newest, packet.created);
}

bool Senses::is_traced() const { return packet_.is(Packet::traced); }
void Senses::note(const std::string& reason) {
  shard_.traced_reason_ += (shard_.traced_reason_.empty() ? "" : "; ") + reason;
}

void Shard::each_under_way(const std::function<void(const Packet&)>& packet,
                           const std::function<void(LaneRef, std::int32_t)>& credit) const {
  const auto credit_for = [&](std::uint32_t subject) {
    credit({subject & ~one_flit}, (subject & one_flit) != 0 ? 1 : packet_flits_);
  };
  for (const Slot& each : wheel_) {
    packets_.each_in_list(each.arrivals, packet);
    packets_.each_in_list(each.fronts, packet);
    events_.each_in_list(each.credits, [&](const Event& event) { credit_for(event.subject); });
  }
  for (std::size_t shard = 0; shard < world_.shards.size(); ++shard) {
    for (const Packet& letter : packet_mail_.sealed_for(shard, world_.windows_done + 1)) packet(letter);
    for (const CreditLetter& letter : credit_mail_.sealed_for(shard, world_.windows_done + 1))
      credit_for(letter.subject);
  }
}

}  // namespace weft::sim
