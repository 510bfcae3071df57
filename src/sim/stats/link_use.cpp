// What each link has carried, and each host has sent.

#include <numeric>

#include "sim/stats/statistics.hpp"

namespace weft::sim {
namespace {

PortId own_port(const Network& network, EndpointId host) { return network.wires[network.hosts[host].exit].peer; }

// 1 for a host that sends throughout the window, and a half for one that sends only before or after a change of
// traffic.
double sending_share(const RunPlan& plan, EndpointId host) {
  return (plan.traffic->rate_of(host) + (plan.then != nullptr ? plan.then : plan.traffic)->rate_of(host)) / 2;
}

// `sent_by` is in any unit.
template <class SentBy>
void weigh_sources(const Network& network, const RunPlan& plan, SentBy sent_by, Point& point) {
  double senders = 0;
  double shares = 0;
  double capacity = 0;
  double sum = 0;
  double squares = 0;
  double least = std::numeric_limits<double>::infinity();
  for (EndpointId host : network.hosts.ids()) {
    const double share = sending_share(plan, host);
    if (share == 0) continue;
    const double sent = sent_by(host) / (share * network.rate(own_port(network, host)));
    ++senders;
    shares += share;
    capacity += share * network.rate(own_port(network, host));
    sum += sent;
    squares += sent * sent;
    least = std::min(least, sent);
  }
  point.sender_rate = capacity / shares;
  if (sum == 0) return;
  point.fairness = sum * sum / (senders * squares);
  point.slowest_source = least * senders / sum;
}

}  // namespace

double senders_capacity(const World& world) {
  const Network& network = world.scenario.network;
  double total = 0;
  for (EndpointId host : network.hosts.ids())
    total += sending_share(world.plan, host) * network.rate(own_port(network, host));
  return total;
}

void measure_links(const Scenario& scenario, double cycles, const std::function<double(PortId, unsigned lane)>& flits,
                   Point& point) {
  const Network& network = scenario.network;
  const Fabric& fabric = *scenario.fabric;
  point.lanes = point.is_flow_level ? 1 : network.lanes;
  point.lane_use.assign(point.lanes, 0);
  std::vector<double> global;
  for (const Channel& channel : fabric.channels) {
    const PortId port = network.port(channel.from, channel.from_port);
    double total = 0;
    for (unsigned lane = 0; lane < point.lanes; ++lane) {
      const double use = flits(port, lane) / (network.rate(port) * cycles);
      point.use.push_back(static_cast<float>(use));
      point.lane_use[lane] += use / static_cast<double>(fabric.channels.size());
      total += use;
    }
    point.peak_use = std::max(point.peak_use, total);
    if (network.wires[port].kind == PortKind::global) global.push_back(total);
  }
  for (const HostPlace& host : network.hosts) {
    double total = 0;
    for (unsigned lane = 0; lane < point.lanes; ++lane) total += flits(host.exit, lane);
    point.peak_host_use = std::max(point.peak_host_use, total / (network.rate(host.exit) * cycles));
  }
  const double busiest = global.empty() ? 0 : *std::max_element(global.begin(), global.end());
  if (busiest > 0)
    point.global_balance =
        std::accumulate(global.begin(), global.end(), 0.0) / static_cast<double>(global.size()) / busiest;
}

void measure_sources(const World& world, Point& point) {
  weigh_sources(
      world.scenario.network, world.plan, [&](EndpointId host) { return world.hosts[host].sent_in_window; }, point);
}

void measure_closed(const Scenario& scenario, const RunPlan& plan, double cycles, std::span<const LinkTotals> totals,
                    Point& point) {
  constexpr std::size_t most_listed = 10;
  constexpr double least_share = 0.001;
  const Network& network = scenario.network;
  const Fabric& fabric = *scenario.fabric;
  weigh_sources(
      network, plan, [&](EndpointId host) { return totals[raw(own_port(network, host))].flits; }, point);
  const auto senders = static_cast<double>(std::ranges::count(plan.traffic->sends, true));
  double delivered = 0;
  for (const HostPlace& host : network.hosts) delivered += totals[raw(host.exit)].flits;
  // The last flit has only started to arrive.
  point.accepted = delivered / ((cycles + 1) * senders * point.sender_rate);
  point.payload_bytes /= cycles * senders;
  point.cycles = point.total_cycles = static_cast<std::uint64_t>(std::ceil(cycles));
  double hops = delivered;
  for (ChannelId id : fabric.channels.ids()) {
    const LinkTotals& link = totals[raw(network.port(fabric.channels[id].from, fabric.exit_ports[id]))];
    hops += link.flits;
    if (link.held >= least_share * cycles) point.costly_links.push_back({id, link.held});
  }
  point.flit_hops = static_cast<std::uint64_t>(std::llround(hops));
  std::ranges::stable_sort(point.costly_links, std::greater(), &Point::CostlyLink::cycles);
  point.costly_links.resize(std::min(point.costly_links.size(), most_listed));
}

}  // namespace weft::sim
