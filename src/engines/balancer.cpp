#include "engines/balancer.hpp"

#include <algorithm>

namespace weft {
namespace {

// The trees to one switch: its hosts' own, then new ones until there is one for each LID of its largest block.
// The hosts' routes count double meanwhile, which steers the new trees away from them.
std::vector<Tree> trees_to(const Fabric& fabric, SwitchId home, TreeGrower& grower, Draft& draft, Flows& flows) {
  const Switch& own = fabric.switches[home];
  std::size_t wanted = 1;
  for (EndpointId host : own.hosts) wanted = std::max<std::size_t>(wanted, fabric.endpoints[host].targets.size());
  const std::size_t existing = wanted == 1 ? std::min(1U, own.hosts.size()) : own.hosts.size();
  std::vector<Tree> trees(std::max(wanted, existing), Tree(fabric.switches.size()));
  for (std::size_t i = 0; i < existing; ++i) {
    read_tree(fabric, draft.tables, fabric.endpoints[own.hosts[i]].targets.first, trees[i]);
  }
  if (existing == trees.size()) return trees;
  const auto count = [&](std::size_t first, std::size_t last, int sign) {
    for (std::size_t i = first; i < last; ++i) {
      flows.follow(trees[i]);
      draft.traffic.add(trees[i], flows, sign);
    }
  };
  grower.aim_at(home);
  count(0, existing, +1);
  for (std::size_t i = existing; i < trees.size(); ++i) {
    grower.grow(draft.traffic, trees[i]);
    if (existing > 0) count(i, i + 1, +1);
  }
  count(0, existing, -1);
  return trees;
}

Tree tree_unlike(const Tree& base, SwitchId home, TreeGrower& grower, Draft& draft, Flows& flows) {
  constexpr int weight = 8;
  Tree tree(base.size());
  flows.follow(base);
  draft.traffic.add(base, flows, +weight);
  grower.aim_at(home);
  grower.grow(draft.traffic, tree);
  draft.traffic.add(base, flows, -weight);
  return tree;
}

}  // namespace

void balance(const Fabric& fabric, TreeGrower& grower, Draft& draft, unsigned passes) {
  Tree tree(fabric.switches.size());
  Flows flows(fabric);
  for (unsigned pass = 0; pass < passes; ++pass) {
    for (SwitchId home : fabric.switches.ids()) {
      if (!fabric.switches[home].hosts.empty()) grower.aim_at(home);
      for (EndpointId host : fabric.switches[home].hosts) {
        const TargetId target = fabric.endpoints[host].targets.first;
        if (draft.tables.port(home, target) != no_route) {
          read_tree(fabric, draft.tables, target, tree);
          flows.follow(tree);
          draft.traffic.add(tree, flows, -1);
        }
        grower.grow(draft.traffic, tree);
        flows.follow(tree);
        draft.traffic.add(tree, flows, +1);
        write_tree(fabric, tree, target, draft.tables);
      }
    }
  }
}

// LID k of a switch's host i borrows tree i + k. Each LID offset then loads the channels as evenly as the base LIDs do.
ForwardingTables finish(const Fabric& fabric, TreeGrower& grower, Draft draft) {
  Flows flows(fabric);
  for (SwitchId home : fabric.switches.ids()) {
    const Switch& own = fabric.switches[home];
    const std::vector<Tree> trees = trees_to(fabric, home, grower, draft, flows);
    const auto route = [&](EndpointId endpoint, std::size_t first_tree, std::size_t first_lid) {
      const IdRange<TargetId> targets = fabric.endpoints[endpoint].targets;
      for (std::size_t k = first_lid; k < targets.size(); ++k) {
        const Tree& base = trees[first_tree];
        const Tree& borrowed = trees[(first_tree + k) % trees.size()];
        const bool repeats = first_lid > 0 && borrowed == base;
        write_tree(fabric, repeats ? tree_unlike(base, home, grower, draft, flows) : borrowed, targets[k],
                   draft.tables);
      }
    };
    for (std::size_t i = 0; i < own.hosts.size(); ++i) route(own.hosts[i], i, 1);
    for (EndpointId node : own.aggregation_nodes) route(node, 0, 0);
    route(own.self, 0, 0);
  }
  return std::move(draft.tables);
}

unsigned passes_within(const Fabric& fabric, double steps, unsigned fewest, unsigned most) {
  const double per_pass = 1.0 + static_cast<double>(fabric.host_count) * static_cast<double>(fabric.channels.size());
  return static_cast<unsigned>(std::clamp<double>(steps / per_pass, fewest, most));
}

}  // namespace weft
