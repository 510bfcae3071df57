// Balance by rip-up and re-route. There is one tree per host. A pass takes each tree's routes off the channels, grows
// the tree again along the cheapest paths, and puts its routes back. What counts as a path is up to the grower.

#include "engines/balance/balancer.hpp"

#include <algorithm>
#include <atomic>

#include <weft/threads.hpp>
#include "engines/balance/two_sided_traffic.hpp"

namespace weft {
namespace {

// The trees to one switch: its hosts' own, then new ones until there is one for each LID of its largest block.
// The hosts' routes count double meanwhile, which steers the new trees away from them.
std::vector<Tree> trees_to(const Fabric& fabric, SwitchId home, TreeGrower& grower, Draft& draft,
                           TreeLoads& tree_loads) {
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
      tree_loads.follow(trees[i]);
      draft.traffic.add(trees[i], tree_loads, sign);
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

Tree tree_unlike(const std::vector<Tree>& others, SwitchId home, TreeGrower& grower, Draft& draft,
                 TreeLoads& tree_loads) {
  // Heavy enough to outweigh the differences between the channels' own loads.
  const int weight = std::max(1, 8 / static_cast<int>(others.size()));
  const auto count = [&](int times) {
    for (const Tree& other : others) {
      tree_loads.follow(other);
      draft.traffic.add(other, tree_loads, times);
    }
  };
  Tree tree(others.front().size());
  count(+weight);
  grower.aim_at(home);
  grower.grow(draft.traffic, tree);
  count(-weight);
  return tree;
}

// Over all switches with hosts, the channels that a path in this tree shares with the same switch's paths in the
// others.
std::size_t shared_channels(const Fabric& fabric, const Tree& tree, const std::vector<Tree>& others) {
  std::size_t shared = 0;
  for (SwitchId start : tree.ids()) {
    if (fabric.switches[start].hosts.empty()) continue;
    for (const Tree& other : others) {
      for (ChannelId theirs = other[start]; theirs != no_id<ChannelId>; theirs = other[fabric.heads[theirs]]) {
        if (tree[fabric.channels[theirs].from] != theirs) continue;
        for (ChannelId own = tree[start]; own != no_id<ChannelId>; own = tree[fabric.heads[own]])
          shared += own == theirs ? 1 : 0;
      }
    }
  }
  return shared;
}

// The trees for one port's LIDs. Each further LID borrows the next tree to the same switch, which loads the channels as
// evenly as the base LIDs do, unless one of the few after it or a new one shares fewer channels with the earlier LIDs.
std::vector<Tree> trees_apart(const Fabric& fabric, const std::vector<Tree>& trees, std::size_t own, std::size_t lids,
                              const std::function<Tree(const std::vector<Tree>&)>& grow_unlike) {
  constexpr std::size_t most_tried = 4;
  constexpr std::size_t most_compared = 7;
  std::vector<Tree> chosen{trees[own]};
  while (chosen.size() < lids) {
    const std::vector<Tree> recent(chosen.end() - static_cast<std::ptrdiff_t>(std::min(chosen.size(), most_compared)),
                                   chosen.end());
    std::pair<std::size_t, Tree> best{SIZE_MAX, {}};
    const auto consider = [&](const Tree& tree) {
      if (const std::size_t shared = shared_channels(fabric, tree, recent); shared < best.first) best = {shared, tree};
    };
    for (std::size_t i = 0; i < most_tried && best.first > 0; ++i)
      consider(trees[(own + chosen.size() + i) % trees.size()]);
    if (best.first > 0) consider(grow_unlike(recent));
    chosen.push_back(std::move(best.second));
  }
  return chosen;
}

void grow_one_for_all(const Fabric& fabric, SwitchId home, TreeGrower& grower, ChannelLoads& traffic,
                      ForwardingTables& tables, TreeLoads& tree_loads) {
  const IdRange<EndpointId> hosts = fabric.switches[home].hosts;
  Tree tree(fabric.switches.size());
  grower.grow(traffic, tree);
  const TargetId first = fabric.endpoints[hosts.first].targets.first;
  write_tree(fabric, tree, first, tables);
  grower.put_on(tree, static_cast<int>(hosts.size()), traffic, tree_loads);
  for (std::size_t i = 1; i < hosts.size(); ++i) {
    const Endpoint& host = fabric.endpoints[hosts[i]];
    std::copy_n(tables.tree(first).begin(), tree.size(), tables.tree(host.targets.first).begin());
    tables.set(home, host.targets.first, host.switch_port);
  }
}

void regrow_trees_to(const Fabric& fabric, SwitchId home, TreeGrower& grower, ChannelLoads& traffic,
                     ForwardingTables& tables, TreeLoads& tree_loads) {
  const IdRange<EndpointId> hosts = fabric.switches[home].hosts;
  const bool routed = tables.port(home, fabric.endpoints[hosts.first].targets.first) != no_route;
  grower.aim_at(home);
  if (!routed && grower.has_one_tree() && traffic.demand() == nullptr)
    return grow_one_for_all(fabric, home, grower, traffic, tables, tree_loads);
  Tree tree(fabric.switches.size());
  for (EndpointId host : hosts) {
    const TargetId target = fabric.endpoints[host].targets.first;
    tree_loads.aim_at(host, traffic);
    if (routed) grower.take_off(tables, target, traffic, tree_loads);
    grower.grow(traffic, tree);
    write_tree(fabric, tree, target, tables);
    grower.put_on(tree, 1, traffic, tree_loads);
  }
}

}  // namespace

// The sides do not depend on the threads, so the tables do not either.
void balance(const Fabric& fabric, TreeGrower& grower, Draft& draft, unsigned passes) {
  const std::vector<Round> rounds = rounds_of(fabric);
  const std::array growers{grower.clone(), grower.clone()};
  std::array tree_loads{TreeLoads(fabric), TreeLoads(fabric)};
  TwoSidedTraffic traffic(draft.traffic);
  for (unsigned pass = 0; pass < passes; ++pass) {
    for (const Round& round : rounds) {
      std::atomic<bool> loads_matter = &round == &rounds.back();
      traffic.run_round([&](std::size_t side, ChannelLoads& own) {
        for (SwitchId home : round.at(side)) {
          regrow_trees_to(fabric, home, *growers.at(side), own, draft.tables, tree_loads.at(side));
          if (!growers.at(side)->has_one_tree()) loads_matter = true;
        }
      });
      if (loads_matter) traffic.share();
    }
  }
  draft.traffic = std::move(traffic).total();
}

ForwardingTables finish(const Fabric& fabric, const TreeGrower& shared_grower, Draft draft) {
  const auto finish_switch = [&](SwitchId home, TreeGrower& grower, TreeLoads& tree_loads) {
    const Switch& own = fabric.switches[home];
    if (!own.hosts.empty()) tree_loads.aim_at(own.hosts.first, draft.traffic);
    const std::vector<Tree> trees = trees_to(fabric, home, grower, draft, tree_loads);
    const auto route = [&](EndpointId endpoint, std::size_t first_tree, std::size_t first_lid) {
      const IdRange<TargetId> targets = fabric.endpoints[endpoint].targets;
      if (first_lid == 0 || targets.size() == 1) {
        for (std::size_t k = first_lid; k < targets.size(); ++k)
          write_tree(fabric, trees[k % trees.size()], targets[k], draft.tables);
        return;
      }
      const auto grow_unlike = [&](const std::vector<Tree>& others) {
        return tree_unlike(others, home, grower, draft, tree_loads);
      };
      const std::vector<Tree> apart = trees_apart(fabric, trees, first_tree, targets.size(), grow_unlike);
      for (std::size_t k = 1; k < targets.size(); ++k) write_tree(fabric, apart[k], targets[k], draft.tables);
    };
    for (std::size_t i = 0; i < own.hosts.size(); ++i) route(own.hosts[i], i, 1);
    for (EndpointId node : own.aggregation_nodes) route(node, 0, 0);
    for (EndpointId node : own.routers) route(node, 0, 0);
    route(own.self, 0, 0);
  };
  const auto finish_slice = [&](std::size_t begin, std::size_t end) {
    const std::unique_ptr<TreeGrower> grower = shared_grower.clone();
    TreeLoads tree_loads(fabric);
    for (SwitchId home : id_range<SwitchId>(begin, end)) finish_switch(home, *grower, tree_loads);
  };
  // Only LMC blocks add to the traffic here.
  fabric.owner.size() == fabric.endpoints.size() ? parallel_slices(fabric.switches.size(), finish_slice)
                                                 : finish_slice(0, fabric.switches.size());
  return std::move(draft.tables);
}

}  // namespace weft
