#include "engines/escape_tree.hpp"

// In fat trees and Dragonfly+, hosts' routes never turn back up at a leaf, but routes between spines must. Those turns
// close no cycle as long as they happen at as few leaves as can connect the fabric.

#include <algorithm>
#include <deque>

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

// Breadth first, except that a switch with hosts adopts children only once no switch without hosts can.
EscapeTree grow_escape_tree(const Fabric& fabric, const std::vector<SwitchId>& roots, std::size_t first) {
  EscapeTree tree(fabric.switches.size(), no_id<ChannelId>);
  IdVector<SwitchId, bool> seen(fabric.switches.size());
  std::deque<SwitchId> spines;
  std::deque<SwitchId> leaves;
  const auto visit = [&](SwitchId at, ChannelId up) {
    if (seen[at]) return;
    seen[at] = true;
    tree[at] = up;
    (fabric.switches[at].hosts.empty() ? spines : leaves).push_back(at);
  };
  for (std::size_t i = 0; i < roots.size(); ++i) {
    visit(roots[(first + i) % roots.size()], no_id<ChannelId>);
    while (!spines.empty() || !leaves.empty()) {
      std::deque<SwitchId>& queue = spines.empty() ? leaves : spines;
      const SwitchId parent = queue.front();
      queue.pop_front();
      for (ChannelId down : fabric.leaving(parent)) visit(fabric.channels[down].to, fabric.channels[down].reverse);
    }
  }
  return tree;
}

}  // namespace weft
