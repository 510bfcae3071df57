// What is recorded about single packets, away from the fast path.

#include "sim/stats/statistics.hpp"

#include "sim/traffic/adapters.hpp"

namespace weft::sim {
namespace {

void observe_order(ShardState& shard, const Packet& packet) {
  std::vector<Tick>& from = shard.world.newest[packet.destination];
  if (from.empty()) return;
  Tick& newest = from[raw(packet.source)];
  if (shard.world.window.holds(shard.now)) {
    ++shard.tally.order_checked;
    shard.tally.out_of_order += packet.created < newest ? 1U : 0U;
  }
  newest = std::max(newest, packet.created);
}

}  // namespace

[[gnu::noinline]] void observe_class(ShardState& shard, const Packet& packet, Tick arrival) {
  if (packet.is(Packet::notification) || !shard.world.window.holds(arrival)) return;
  Bin& bin = shard.tally.classes[shard.world.plan.traffic->class_of(packet.source, packet.destination)];
  ++bin.packets;
  bin.latency += arrival - packet.created;
}

void collect_trace(const World& world, Point& point) {
  for (const std::unique_ptr<Shard>& shard : world.shards) {
    point.traced_destination = std::min(point.traced_destination, shard->traced_destination());
    for (const auto& [number, hop] : shard->trace()) {
      point.trace.resize(std::max<std::size_t>(point.trace.size(), number + 1));
      point.trace[number] = hop;
    }
  }
}

void observe_hop(ShardState& shard, Packet& packet, LaneRef out) {
  PortState& port = shard.ports[raw(out.port())];
  if (packet.is(Packet::notification)) {
    shard.tally.notification_flits +=
        port.wire.kind != PortKind::to_host && shard.world.window.holds(shard.now) ? 1U : 0U;
    return;
  }
  port.minimal_packets += packet.level() == 0 ? 1U : 0U;
  if (shard.world.adapters != nullptr && port.waiting_flits >= shard.packet_flits)
    shard.world.adapters->held[out.port()] += shard.link_time(port.wire, shard.flits_of(packet));
  if (shard.scenario.control.enabled()) mark_if_congested(shard, packet, out);
  if (port.wire.kind == PortKind::to_host && !shard.world.newest.empty()) observe_order(shard, packet);
  if (!packet.is(Packet::traced)) return;
  std::string reason = std::exchange(shard.tracer.reason, "");
  if (reason.empty())
    reason = port.wire.kind == PortKind::to_host ? "the destination's port"
             : shard.scenario.tables != nullptr  ? "the forwarding table"
                                                 : "the only way on";
  shard.tracer.hops.emplace_back(
      packet.routers,
      Point::Hop{shard.world.adapters != nullptr ? shard.world.adapters->cycle() : 1.0 * shard.now / ticks_per_cycle,
                 SwitchId{port.wire.owner}, port.wire.number, out.lane(), reason});
}

}  // namespace weft::sim
