#include <weft/analysis.hpp>

#include <algorithm>

#include "fabric/distances.hpp"

namespace weft {

std::vector<SwitchId> idle_switches(const Fabric& fabric, const Loads& loads) {
  const auto has_hosts = [&](SwitchId at) { return !fabric.switches[at].hosts.empty(); };
  // A leaf with no hosts is idle too, and rightly: the way through it is longer.
  const auto is_on_a_shortest_way = [&](SwitchId at) {
    const Distances from_here = distances_from(fabric, {at});
    const auto nearest = std::ranges::find_if(from_here.nearest_first, has_hosts);
    if (nearest == from_here.nearest_first.end()) return false;
    const Distances from_hosts = distances_from(fabric, {*nearest});
    return std::ranges::any_of(from_here.nearest_first, [&](SwitchId other) {
      return has_hosts(other) && from_hosts.hops[other] == from_here.hops[*nearest] + from_here.hops[other];
    });
  };
  std::vector<SwitchId> idle = fabric.switches.ids().to_vector();
  std::erase_if(idle, [&](SwitchId at) {
    const auto is_used = [&](ChannelId id) { return loads.routes[id] > 0; };
    return has_hosts(at) || std::ranges::any_of(fabric.leaving(at).to_vector(), is_used) || !is_on_a_shortest_way(at);
  });
  return idle;
}

}  // namespace weft
