#include "engines/balance/table_traffic.hpp"

#include <mutex>

#include "fabric/distances.hpp"
#include "support/parallel.hpp"

namespace weft {
namespace {

// Takes the switches in one fixed order, those with hosts first, and passes each one's routes on to the next. In a tree
// or a dragonfly that is quicker than sorting them for each target.
class RouteCounter {
 public:
  explicit RouteCounter(const Fabric& fabric) : counts_(fabric.channels.size()) {
    std::vector<SwitchId> with_hosts;
    for (SwitchId at : fabric.switches.ids()) {
      if (!fabric.switches[at].hosts.empty()) with_hosts.push_back(at);
    }
    IdVector<SwitchId, std::uint32_t> place_of(fabric.switches.size());
    for (SwitchId at : distances_from(fabric, with_hosts).nearest_first) {
      const Switch& own = fabric.switches[at];
      place_of[at] = static_cast<std::uint32_t>(places_.size());
      places_.push_back({at, own.first_socket, own.port_count});
      hosts_.push_back(own.hosts.size());
    }
    for (ChannelId channel : fabric.socket_channels)
      steps_.push_back({channel, channel == no_id<ChannelId> ? 0 : place_of[fabric.heads[channel]]});
  }

  void add(std::span<const Port> ports) {
    routes_ = hosts_;
    const auto step_from = [&](std::size_t place) {
      const Port port = ports[raw(places_[place].at)];
      return steps_[places_[place].first_socket + (port <= places_[place].port_count ? port : 0U)];
    };
    for (std::size_t place = 0; place < places_.size(); ++place) {
      const std::uint32_t routes = routes_[place];
      if (routes == 0) continue;
      // If the next switch has had its turn, the routes go on to one that has not. A loop runs out of hops.
      Step step = step_from(place);
      for (std::size_t hops = 0; step.channel != no_id<ChannelId> && hops < places_.size(); ++hops) {
        counts_[step.channel] += routes;
        routes_[step.next_place] += routes;
        if (step.next_place > place) break;
        step = step_from(step.next_place);
      }
    }
  }

  const IdVector<ChannelId, std::uint32_t>& counts() const { return counts_; }

 private:
  struct Place {
    SwitchId at;
    std::uint32_t first_socket;
    Port port_count;
  };
  struct Step {
    ChannelId channel;
    std::uint32_t next_place;
  };

  std::vector<Place> places_;
  std::vector<Step> steps_;  // for each socket
  std::vector<std::uint32_t> hosts_;
  std::vector<std::uint32_t> routes_;
  IdVector<ChannelId, std::uint32_t> counts_;
};

}  // namespace

ChannelLoads traffic_of(const Fabric& fabric, const ForwardingTables& tables, const Demand& demand) {
  ChannelLoads traffic(fabric, demand);
  if (traffic.demand() != nullptr) {
    TreeLoads tree_loads(fabric);
    for (EndpointId host : fabric.hosts()) {
      tree_loads.aim_at(host, traffic);
      tree_loads.count(tables, fabric.endpoints[host].targets.first, +1, traffic);
    }
    return traffic;
  }
  std::mutex adding;
  const RouteCounter blank(fabric);
  parallel_slices(fabric.host_count, [&](std::size_t begin, std::size_t end) {
    RouteCounter counter = blank;
    for (EndpointId host : id_range<EndpointId>(begin, end))
      counter.add(tables.tree(fabric.endpoints[host].targets.first));
    const std::scoped_lock lock(adding);
    for (ChannelId channel : fabric.channels.ids()) traffic.add(channel, counter.counts()[channel]);
  });
  return traffic;
}

}  // namespace weft
