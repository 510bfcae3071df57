// What the ports' own counters would show after a run. Waits are sampled between windows of time, which keeps them off
// the fast path.

#include "sim/stats/statistics.hpp"

namespace weft::sim {

void PortCounter::sample(Tick now, Tick elapsed) {
  const Network& network = world_.scenario.network;
  for (PortId id : waited_.ids()) {
    const PortState& port = world_.ports[id];
    if (port.waiting_lanes == 0 || port.link_free > now) continue;
    bool lacks_credit = false;
    for (unsigned lane = 0; lane < network.lanes; ++lane) {
      lacks_credit |= (port.waiting_lanes >> lane & 1) != 0 &&
                      world_.lanes[network.lane_index(id, lane)].credits < network.packet_flits;
    }
    if (lacks_credit) waited_[id] += elapsed;
  }
}

std::vector<Point::PortCount> PortCounter::counts() const {
  const Network& network = world_.scenario.network;
  const Fabric& fabric = *world_.scenario.fabric;
  const std::uint64_t flit_bytes = world_.scenario.model.flit_bytes;
  const auto count_of = [&](PortId id) {
    if (network.wires[id].kind == PortKind::unused) return Point::PortCount{};
    std::uint64_t flits = 0;
    for (unsigned lane = 0; lane < network.lanes; ++lane)
      flits += static_cast<std::uint64_t>(world_.flits_sent(id, lane));
    const double flits_missed = static_cast<double>(waited_[id]) * network.rate(id) / ticks_per_cycle;
    return Point::PortCount{flits * flit_bytes, static_cast<std::uint64_t>(flits_missed) * flit_bytes};
  };
  std::vector<Point::PortCount> counts;
  for (SwitchId at : fabric.switches.ids()) {
    for (unsigned port = 0; port <= fabric.switches[at].port_count; ++port)
      counts.push_back(count_of(network.port(at, static_cast<Port>(port))));
  }
  for (const HostPlace& host : network.hosts) counts.push_back(count_of(network.wires[host.exit].peer));
  return counts;
}

}  // namespace weft::sim
