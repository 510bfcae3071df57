// One link that is offered 3% too much looks like any busy link for tens of thousands of packets, so no run of a usual
// length can rule it out. Its load can be added up exactly instead.
#include "sim/stats/bottleneck.hpp"

#include <algorithm>

#include "sim/policies/minimal.hpp"

namespace weft::sim {
namespace {

struct Parcel {
  SwitchId at;
  std::uint8_t stage;
  double flits;  // in each cycle, at full load
};

void merge_alike(std::vector<Parcel>& parcels) {
  const auto key = [](const Parcel& parcel) { return std::pair(parcel.at, parcel.stage); };
  std::ranges::sort(parcels, {}, key);
  std::size_t kept = 0;
  for (const Parcel& parcel : parcels) {
    if (kept > 0 && key(parcels[kept - 1]) == key(parcel)) {
      parcels[kept - 1].flits += parcel.flits;
    } else {
      parcels[kept++] = parcel;
    }
  }
  parcels.resize(kept);
}

// Moves all parcels one hop at a time, until they have reached the host's switch.
void carry(const Scenario& scenario, EndpointId host, std::vector<Parcel> parcels, IdVector<PortId, double>& load) {
  const Fabric& fabric = *scenario.fabric;
  const Endpoint& end = fabric.endpoints[host];
  Replay replay(end.at);
  for (std::vector<Parcel> next; !parcels.empty(); parcels = std::exchange(next, {})) {
    const auto send = [&](SwitchId at, Port port, std::uint8_t stage, double flits) {
      load[scenario.network.port(at, port)] += flits;
      next.push_back({fabric.heads[fabric.channel_at(at, port)], stage, flits});
    };
    for (const auto& [at, stage, flits] : parcels) {
      if (at == end.at) continue;
      if (scenario.tables != nullptr) {
        send(at, scenario.tables->tables.port(at, end.targets.first), 0, flits);
        continue;
      }
      do {
        const Step step = scenario.policy->route({at, 0, 0, stage, raw(end.at), nullptr, &replay});
        send(at, step.port, step.stage, flits * replay.chance());
      } while (replay.advance());
    }
    merge_alike(next);
  }
}

}  // namespace

std::optional<double> bottleneck_load(const Scenario& scenario, const Pattern& traffic) {
  const Fabric& fabric = *scenario.fabric;
  const Network& network = scenario.network;
  if (!traffic.share || fabric.host_count > most_hosts_with_demand) return std::nullopt;
  const bool knows_routes = scenario.tables != nullptr ? !scenario.kind.adaptive : scenario.kind.make == make_minimal;
  IdVector<EndpointId, double> rate;
  for (const HostPlace& place : network.hosts) rate.add(network.rate(place.exit));
  IdVector<PortId, double> load(network.wires.size());
  std::vector<Parcel> parcels;
  for (SwitchId home : fabric.switches.ids()) {
    for (EndpointId to : fabric.switches[home].hosts) {
      for (SwitchId at : fabric.switches.ids()) {
        double flits = 0;
        for (EndpointId from : fabric.switches[at].hosts)
          flits += traffic.sends[from] ? rate[from] * traffic.share(from, to) : 0;
        load[network.hosts[to].exit] += flits;
        if (flits > 0 && knows_routes) parcels.push_back({at, 0, flits});
      }
      // A policy treats the hosts of one switch alike.
      if (scenario.tables == nullptr && raw(to) + 1 != raw(fabric.switches[home].hosts.last)) continue;
      if (scenario.tables == nullptr) merge_alike(parcels);
      carry(scenario, to, std::exchange(parcels, {}), load);
    }
  }
  double highest = 0;
  for (PortId port : load.ids()) highest = std::max(highest, load[port] > 0 ? load[port] / network.rate(port) : 0);
  return 1 / highest;
}

}  // namespace weft::sim
