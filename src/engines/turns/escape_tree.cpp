#include "engines/turns/lane_plan.hpp"

// In fat trees and Dragonfly+, hosts' routes never turn back up at a leaf, but routes between spines must. Those turns
// close no cycle as long as they happen at as few leaves as can connect the fabric.

#include <algorithm>
#include <deque>
#include <map>

namespace weft {

// The root is one of those leaves, and should have lost no cable.
std::vector<SwitchId> promising_roots(const Fabric& fabric, Random random) {
  std::vector<SwitchId> roots = fabric.switches.ids().to_vector();
  random.shuffle(roots);
  const auto merit = [&](SwitchId at) {
    return std::pair(!fabric.switches[at].hosts.empty(), fabric.leaving(at).size());
  };
  std::stable_sort(roots.begin(), roots.end(), [&](SwitchId a, SwitchId b) { return merit(a) > merit(b); });
  return roots;
}

Backbone grow_tree(const Fabric& fabric, const std::vector<SwitchId>& roots, std::size_t first,
                   const ChannelTier& tier) {
  Backbone tree(fabric.switches.size(), no_id<ChannelId>);
  IdVector<SwitchId, bool> seen(fabric.switches.size());
  std::map<unsigned, std::deque<ChannelId>> waiting;
  const auto visit = [&](SwitchId at, ChannelId up) {
    if (seen[at]) return;
    seen[at] = true;
    tree[at] = up;
    for (ChannelId down : fabric.leaving(at)) {
      if (!seen[fabric.channels[down].to]) waiting[tier(down)].push_back(down);
    }
  };
  for (std::size_t i = 0; i < roots.size(); ++i) {
    visit(roots[(first + i) % roots.size()], no_id<ChannelId>);
    while (!waiting.empty()) {
      std::deque<ChannelId>& lowest = waiting.begin()->second;
      const Channel& down = fabric.channels[lowest.front()];
      lowest.pop_front();
      if (lowest.empty()) waiting.erase(waiting.begin());
      visit(down.to, down.reverse);
    }
  }
  return tree;
}

Backbone grow_escape_tree(const Fabric& fabric, const std::vector<SwitchId>& roots, std::size_t first) {
  return grow_tree(fabric, roots, first,
                   [&](ChannelId down) { return fabric.switches[fabric.channels[down].from].hosts.empty() ? 0U : 1U; });
}

}  // namespace weft
