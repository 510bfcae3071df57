// The fast counter of routes; `spread_load` is the plain one. The trees to the hosts of one switch are often the same,
// and mostly have each switch at the same depth. So one order of the switches serves a run of trees.

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>
#include <weft/analysis.hpp>
#include <weft/verify.hpp>

#include <weft/threads.hpp>
#include "fabric/distances.hpp"
#include "routing/route_tree.hpp"
#include "verify/standing.hpp"

namespace weft {
namespace {

struct Counting {
  bool has_lost_routes = false;       // as far as they get
  const Routing* dropping = nullptr;  // if its lanes discard packets that the tables would deliver
};

struct RouteTally {
  IdVector<ChannelId, std::uint64_t> routes;
  unsigned max_hops = 0;
  std::uint64_t shortest_hops_lost = 0;
};

class LoadCounter {
 public:
  LoadCounter(const Fabric& fabric, const ForwardingTables& tables, Counting counting)
      : routes(fabric.channels.size()),
        fabric_(fabric),
        tables_(tables),
        counting_(counting),
        tree_(fabric),
        depth_(fabric.switches.size()),
        carried_(fabric.switches.size()) {
    for (const Switch& each : fabric.switches) senders_.add(each.hosts.size());
  }

  void add(SwitchId home) {
    const IdRange<EndpointId> hosts = fabric_.switches[home].hosts;
    from_home_.reset();
    for (std::uint32_t first = 0, last = 0; first < hosts.size(); first = last) {
      const TargetId target = fabric_.endpoints[hosts[first]].targets.first;
      ++last;
      while (last < hosts.size() && is_alike(hosts[first], hosts[last])) ++last;
      if (first == 0 || !lost_.empty() || !ends_well(hosts[first]) || !follow(target)) {
        sort_for(target);
        follow(target);
      }
      for (const auto& [channel, flow] : std::span(carried_).first(carrying_)) routes[channel] += flow * (last - first);
      for (SwitchId at : lost_)
        add_lost(at, target, (fabric_.switches[at].hosts.size() - senders_[at]) * (last - first));
    }
  }

  IdVector<ChannelId, std::uint32_t> routes;  // a subnet has fewer than 2^32 pairs
  unsigned max_hops = 0;
  std::uint64_t shortest_hops_lost = 0;

 private:
  struct Step {
    SwitchId from;
    std::uint32_t first_socket;
    Port port_count;
  };

  bool ends_well(EndpointId host) const {
    const Endpoint& end = fabric_.endpoints[host];
    return counting_.dropping == nullptr && tables_.port(end.at, end.targets.first) == end.switch_port;
  }

  bool is_alike(EndpointId one, EndpointId other) const {
    const std::span<const Port> a = tables_.tree(fabric_.endpoints[one].targets.first);
    const std::span<const Port> b = tables_.tree(fabric_.endpoints[other].targets.first);
    const std::size_t home = raw(fabric_.endpoints[one].at);
    return std::equal(a.data(), a.data() + home, b.data()) &&
           std::equal(a.data() + home + 1, a.data() + a.size(), b.data() + home + 1) && ends_well(one) &&
           ends_well(other);
  }

  // Returns whether the order holds for the switches that carry routes. In a tree, most carry none.
  bool follow(TargetId target) {
    const std::span<const Port> ports = tables_.tree(target);
    unsigned differences = 0;
    std::size_t carrying = 0;
    flow_ = senders_;
    for (const Step& step : steps_) {
      const std::uint32_t flow = flow_[step.from];
      if (flow == 0) continue;
      const Port port = ports[raw(step.from)];
      const ChannelId channel = fabric_.socket_channels[step.first_socket + (port <= step.port_count ? port : 0U)];
      if (channel == no_id<ChannelId>) return false;
      const SwitchId to = fabric_.heads[channel];
      differences |= (depth_[to] + 1U) ^ depth_[step.from];
      flow_[to] += flow;
      carried_[carrying++] = {channel, flow};
    }
    carrying_ = carrying;
    return differences == 0;
  }

  std::uint32_t hosts_that_reach(SwitchId at, TargetId target) const {
    if (tree_[at].fate != RouteTree::Fate::arrives) return 0;
    std::uint32_t count = fabric_.switches[at].hosts.size();
    for (EndpointId host : counting_.dropping != nullptr ? fabric_.switches[at].hosts : IdRange<EndpointId>{})
      count -=
          trace(fabric_, *counting_.dropping, host, target, counting_.dropping->sls.sl(host, target)).loss ? 1U : 0U;
    return count;
  }

  // Farthest first, and by id among those as far, which walks the arrays forwards.
  void sort_for(TargetId target) {
    tree_.read(tables_, target);
    lost_.clear();
    std::vector<std::uint32_t> places(1);
    // No switch is one hop farther than this.
    std::fill(depth_.begin(), depth_.end(), UINT16_MAX);
    for (SwitchId at : tree_.arriving()) {
      depth_[at] = tree_[at].hops;
      if (depth_[at] == places.size()) places.push_back(0);
      places[depth_[at]] += depth_[at] > 0 ? 1U : 0U;
    }
    steps_.resize(std::accumulate(places.begin(), places.end(), 0U));
    std::exclusive_scan(places.rbegin(), places.rend(), places.rbegin(), 0U);
    for (SwitchId at : depth_.ids()) {
      const Switch& own = fabric_.switches[at];
      senders_[at] = hosts_that_reach(at, target);
      if (senders_[at] < own.hosts.size()) lost_.push_back(at);
      if (senders_[at] > 0) max_hops = std::max<unsigned>(max_hops, depth_[at]);
      if (depth_[at] > 0 && depth_[at] < UINT16_MAX)
        steps_[places[depth_[at]]++] = {at, own.first_socket, own.port_count};
    }
  }

  void add_lost(SwitchId at, TargetId target, std::uint32_t count) {
    if (counting_.has_lost_routes) {
      // A loop runs out of hops.
      for (std::size_t hops = 0; tree_[at].channel != no_id<ChannelId> && hops < depth_.size();
           ++hops, at = tree_[at].to)
        routes[tree_[at].channel] += count;
    } else if (fabric_.switches[at].piece == fabric_.switches[fabric_.home(target)].piece) {
      if (!from_home_) from_home_ = distances_from(fabric_, {fabric_.home(target)});
      shortest_hops_lost += std::uint64_t{count} * from_home_->hops[at];
    }
  }

  const Fabric& fabric_;
  const ForwardingTables& tables_;
  Counting counting_;
  RouteTree tree_;
  IdVector<SwitchId, std::uint16_t> depth_;
  IdVector<SwitchId, std::uint32_t> senders_;  // the hosts whose packets arrive
  std::vector<SwitchId> lost_;                 // those with any other
  IdVector<SwitchId, std::uint32_t> flow_;
  std::vector<Step> steps_;
  std::vector<std::pair<ChannelId, std::uint32_t>> carried_;
  std::size_t carrying_ = 0;
  std::optional<Distances> from_home_;
};

RouteTally count_routes(const Fabric& fabric, const ForwardingTables& tables, Counting counting) {
  RouteTally tally{IdVector<ChannelId, std::uint64_t>(fabric.channels.size())};
  std::mutex merging;
  parallel_slices(fabric.switches.size(), [&](std::size_t begin, std::size_t end) {
    LoadCounter counter(fabric, tables, counting);
    for (SwitchId home : id_range<SwitchId>(begin, end)) counter.add(home);
    const std::scoped_lock lock(merging);
    for (ChannelId id : fabric.channels.ids()) tally.routes[id] += counter.routes[id];
    tally.max_hops = std::max(tally.max_hops, counter.max_hops);
    tally.shortest_hops_lost += counter.shortest_hops_lost;
  });
  return tally;
}

}  // namespace

IdVector<ChannelId, std::uint64_t> routes_started(const Fabric& fabric, const ForwardingTables& tables) {
  return count_routes(fabric, tables, {.has_lost_routes = true}).routes;
}

Loads loads_of(const Fabric& fabric, const Routing& routing) {
  require_fit(fabric, routing, false);
  const std::optional<Routing> narrowed = without_missing_vls(fabric, routing);
  const Routing& held = narrowed ? *narrowed : routing;
  const bool drops = held.lanes.drops_any(held.sls.highest()) && check(fabric, held).reach.lost_pairs > 0;
  RouteTally tally = count_routes(fabric, held.tables, {.dropping = drops ? &held : nullptr});
  const ShortestPaths shortest = shortest_paths(fabric);
  Loads loads{std::move(tally.routes), 0, shortest.load_bound, 1, tally.max_hops};
  const double by_entries = std::accumulate(loads.routes.begin(), loads.routes.end(), 0.0);
  if (const std::uint64_t fewest = shortest.total_hops - tally.shortest_hops_lost; fewest > 0)
    loads.stretch = by_entries / static_cast<double>(fewest);
  if (!held.groups.empty()) {
    const IdVector<ChannelId, double> spread = spread_load(fabric, held, fabric.hosts().to_vector());
    if (by_entries > 0) loads.stretch *= std::accumulate(spread.begin(), spread.end(), 0.0) / by_entries;
    for (ChannelId id : spread.ids()) loads.routes[id] = static_cast<std::uint64_t>(std::llround(spread[id]));
  }
  if (!loads.routes.empty()) loads.max_load = std::ranges::max(loads.routes);
  // The bound counts on one port for each LID.
  if (!held.groups.empty()) loads.load_bound = std::min(loads.load_bound, loads.max_load);
  return loads;
}

IdVector<ChannelId, double> load_under(const Fabric& fabric, const ForwardingTables& tables, const Demand& demand) {
  require_valid(fabric, demand);
  IdVector<ChannelId, double> loads;
  for (std::uint64_t routes : count_routes(fabric, tables, {}).routes)
    loads.add(demand.all_pairs * static_cast<double>(routes));
  for (const Flow& flow : demand.flows) {
    std::vector<ChannelId> route;
    append_route(fabric, tables, flow.source, flow.destination, route);
    for (ChannelId channel : route) loads[channel] += flow.weight;
  }
  return loads;
}

}  // namespace weft
