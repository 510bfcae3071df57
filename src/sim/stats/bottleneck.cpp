// One link that is offered 3% too much looks like any busy link for tens of thousands of packets, so no run of a usual
// length can rule it out. Its load can be added up exactly instead.
#include "sim/stats/statistics.hpp"

#include <weft/threads.hpp>
#include "analysis/capacity.hpp"
#include "sim/policies/policies.hpp"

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

// Calls `visit(to, flits)` for each host, with what each switch's hosts send it in a cycle at full load.
template <class Visit>
void each_destination(const Scenario& scenario, const Pattern& traffic, Visit visit) {
  const Fabric& fabric = *scenario.fabric;
  std::vector<std::tuple<EndpointId, SwitchId, double>> senders;
  for (EndpointId host : fabric.hosts()) {
    const HostPlace& place = scenario.network.hosts[host];
    if (traffic.sends[host])
      senders.emplace_back(host, place.at, traffic.rate_of(host) * scenario.network.rate(place.exit));
  }
  for (EndpointId to : fabric.hosts()) {
    IdVector<SwitchId, double> flits(fabric.switches.size());
    for (const auto& [from, at, rate] : senders) flits[at] += rate * traffic.share(from, to);
    visit(to, flits);
    stop_if_cancelled();
  }
}

bool has_demand(const Scenario& scenario, const Pattern& traffic) {
  return traffic.share && scenario.fabric->host_count <= most_hosts_with_demand;
}

}  // namespace

std::optional<double> bottleneck_load(const Scenario& scenario, const Pattern& traffic) {
  const Fabric& fabric = *scenario.fabric;
  const Network& network = scenario.network;
  if (!has_demand(scenario, traffic)) return std::nullopt;
  const bool knows_routes = scenario.tables != nullptr ? !scenario.kind.adaptive : scenario.kind.make == make_minimal;
  IdVector<PortId, double> load(network.wires.size());
  std::vector<Parcel> parcels;
  each_destination(scenario, traffic, [&](EndpointId to, const IdVector<SwitchId, double>& flits) {
    for (SwitchId at : flits.ids()) {
      load[network.hosts[to].exit] += flits[at];
      if (flits[at] > 0 && knows_routes) parcels.push_back({at, 0, flits[at]});
    }
    // A policy treats the hosts of one switch alike.
    if (scenario.tables == nullptr && raw(to) + 1 != raw(fabric.switches[network.hosts[to].at].hosts.last)) return;
    if (scenario.tables == nullptr) merge_alike(parcels);
    carry(scenario, to, std::exchange(parcels, {}), load);
  });
  double highest = 0;
  for (PortId port : load.ids()) highest = std::max(highest, load[port] > 0 ? load[port] / network.rate(port) : 0);
  return 1 / highest;
}

std::optional<Ceiling> ceiling_of(const Scenario& scenario, const Pattern& traffic, double work) {
  // The solver keeps each source's flow on each channel.
  constexpr double largest_pass = 1e8;
  constexpr double most_passes = 1500;
  const Fabric& fabric = *scenario.fabric;
  const Network& network = scenario.network;
  const auto pass = static_cast<double>(fabric.switches.size() * (fabric.channels.size() + 1));
  if (!has_demand(scenario, traffic) || pass > std::min(work, largest_pass)) return std::nullopt;
  IdVector<SwitchId, IdVector<SwitchId, float>> demand(fabric.switches.size());
  double by_hosts = 1;
  each_destination(scenario, traffic, [&](EndpointId to, const IdVector<SwitchId, double>& flits) {
    double total = 0;
    for (SwitchId at : flits.ids()) {
      if (flits[at] == 0) continue;
      demand[at].resize(flits.size());
      demand[at][network.hosts[to].at] += static_cast<float>(flits[at]);
      total += flits[at];
    }
    if (total > 0) by_hosts = std::min(by_hosts, network.rate(network.hosts[to].exit) / total);
  });
  IdVector<ChannelId, double> capacity;
  for (const Channel& channel : fabric.channels)
    capacity.add(network.rate(network.port(channel.from, channel.from_port)));
  const auto [lower, upper] =
      concurrent_flow(fabric, capacity, demand, by_hosts, static_cast<std::size_t>(std::min(most_passes, work / pass)));
  return Ceiling{lower, upper};
}

}  // namespace weft::sim
