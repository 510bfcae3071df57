// The trees to the hosts of one switch are often the same, and mostly have each switch at the same depth. So one order
// of the switches serves a run of trees.
#include "verify/sound_loads.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <weft/analysis.hpp>

#include "support/parallel.hpp"
#include "verify/route_tree.hpp"

namespace weft {
namespace {

class LoadCounter {
 public:
  LoadCounter(const Fabric& fabric, const ForwardingTables& tables)
      : routes(fabric.channels.size()),
        fabric_(fabric),
        tables_(tables),
        tree_(fabric),
        depth_(fabric.switches.size()),
        carried_(fabric.switches.size()) {
    for (const Switch& each : fabric.switches) hosts_.add(each.hosts.size());
  }

  void add(SwitchId home) {
    const IdRange<EndpointId> hosts = fabric_.switches[home].hosts;
    for (std::uint32_t first = 0, last = 0; first < hosts.size(); first = last) {
      const TargetId target = fabric_.endpoints[hosts[first]].targets.first;
      while (last < hosts.size() && is_alike(target, fabric_.endpoints[hosts[last]].targets.first, home)) ++last;
      if (first == 0 || !follow(target)) {
        sort_for(target);
        follow(target);
      }
      for (const auto& [channel, flow] : std::span(carried_).first(carrying_)) routes[channel] += flow * (last - first);
    }
  }

  IdVector<ChannelId, std::uint32_t> routes;  // a subnet has fewer than 2^32 pairs
  unsigned max_hops = 0;

 private:
  struct Step {
    SwitchId from;
    std::uint32_t first_socket;
  };

  bool is_alike(TargetId one, TargetId other, SwitchId home) const {
    const std::span<const Port> a = tables_.tree(one);
    const std::span<const Port> b = tables_.tree(other);
    return std::equal(a.data(), a.data() + raw(home), b.data()) &&
           std::equal(a.data() + raw(home) + 1, a.data() + a.size(), b.data() + raw(home) + 1);
  }

  // Returns whether the order holds for the switches that carry routes. In a tree, most carry none.
  bool follow(TargetId target) {
    const std::span<const Port> ports = tables_.tree(target);
    unsigned differences = 0;
    std::size_t carrying = 0;
    flow_ = hosts_;
    for (const Step& step : steps_) {
      const std::uint32_t flow = flow_[step.from];
      if (flow == 0) continue;
      const ChannelId channel = fabric_.socket_channels[step.first_socket + ports[raw(step.from)]];
      const SwitchId to = fabric_.heads[channel];
      differences |= (depth_[to] + 1U) ^ depth_[step.from];
      flow_[to] += flow;
      carried_[carrying++] = {channel, flow};
    }
    carrying_ = carrying;
    return differences == 0;
  }

  // Farthest first, and by id among those as far, which walks the arrays forwards.
  void sort_for(TargetId target) {
    tree_.read(tables_, target);
    std::vector<std::uint32_t> places(1);
    std::fill(depth_.begin(), depth_.end(), 0);
    for (SwitchId at : tree_.arriving().subspan(1)) {
      depth_[at] = tree_[at].hops;
      if (depth_[at] == places.size()) places.push_back(0);
      ++places[depth_[at]];
      if (hosts_[at] > 0) max_hops = std::max<unsigned>(max_hops, depth_[at]);
    }
    std::exclusive_scan(places.rbegin(), places.rend(), places.rbegin(), 0U);
    steps_.resize(tree_.arriving().size() - 1);
    for (SwitchId at : depth_.ids()) {
      if (depth_[at] > 0) steps_[places[depth_[at]]++] = {at, fabric_.switches[at].first_socket};
    }
  }

  const Fabric& fabric_;
  const ForwardingTables& tables_;
  RouteTree tree_;
  IdVector<SwitchId, std::uint16_t> depth_;
  IdVector<SwitchId, std::uint32_t> hosts_;
  IdVector<SwitchId, std::uint32_t> flow_;
  std::vector<Step> steps_;
  std::vector<std::pair<ChannelId, std::uint32_t>> carried_;
  std::size_t carrying_ = 0;
};

}  // namespace

Loads loads_of_sound_routes(const Fabric& fabric, const ForwardingTables& tables) {
  const ShortestPaths shortest = shortest_paths(fabric);
  Loads loads{IdVector<ChannelId, std::uint64_t>(fabric.channels.size()), 0, shortest.load_bound, 1, 0};
  std::mutex merging;
  parallel_slices(fabric.switches.size(), [&](std::size_t begin, std::size_t end) {
    LoadCounter counter(fabric, tables);
    for (SwitchId home : id_range<SwitchId>(begin, end)) counter.add(home);
    const std::scoped_lock lock(merging);
    for (ChannelId id : fabric.channels.ids()) loads.routes[id] += counter.routes[id];
    loads.max_hops = std::max(loads.max_hops, counter.max_hops);
  });
  if (!loads.routes.empty()) loads.max_load = std::ranges::max(loads.routes);
  const std::uint64_t hops = std::accumulate(loads.routes.begin(), loads.routes.end(), std::uint64_t{0});
  if (shortest.total_hops > 0) loads.stretch = static_cast<double>(hops) / static_cast<double>(shortest.total_hops);
  return loads;
}

}  // namespace weft
