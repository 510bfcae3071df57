#pragma once

#include <weft/engine.hpp>

#include "engines/balance/channel_loads.hpp"
#include "engines/budget.hpp"

namespace weft {

class TreeGrower {
 public:
  virtual ~TreeGrower() = default;
  // The trees that follow lead to this switch.
  virtual void aim_at(SwitchId home) = 0;
  virtual void grow(const ChannelLoads& traffic, Tree& tree) = 0;
  // Whether every tree to that switch is the same, whatever the traffic.
  virtual bool has_one_tree() const { return false; }
  // Removes the routes of a tree of its own making, to the switch that it is aimed at.
  virtual void take_off(const ForwardingTables& tables, TargetId target, ChannelLoads& traffic,
                        TreeLoads& tree_loads) const {
    tree_loads.count(tables, target, -1, traffic);
  }
  // Adds the routes of the tree that it grew last.
  virtual void put_on(const Tree& grown, int times, ChannelLoads& traffic, TreeLoads& tree_loads) const {
    tree_loads.follow(grown);
    traffic.add(grown, tree_loads, times);
  }
  // For another thread.
  virtual std::unique_ptr<TreeGrower> clone() const = 0;
};

// Tables under construction, with the load of their hosts' base LIDs.
struct Draft {
  Draft(const Fabric& fabric, Budget allowed, const Demand& demand = {})
      : tables(fabric), traffic(fabric, demand), budget(allowed) {}

  ForwardingTables tables;
  ChannelLoads traffic;
  Budget budget;
};

// Routes, or routes again, the base LID of every host.
void balance(const Fabric& fabric, TreeGrower& grower, Draft& draft, unsigned passes);

// Routes all the other LIDs: further LIDs of hosts, on other paths than their first; switches; aggregation nodes.
ForwardingTables finish(const Fabric& fabric, const TreeGrower& shared_grower, Draft draft);

// Two sets of switches whose hosts' trees can be grown side by side, each blind to the other's for the moment.
using Round = std::array<std::vector<SwitchId>, 2>;

// Covers every switch with hosts. The two sides of a round share no neighbour, so they do not compete for the last
// links to their destinations, where one tree too many doubles the load.
std::vector<Round> rounds_of(const Fabric& fabric);

// The hosts' base LIDs on shortest paths. Hosts that are not among the servers take what is least loaded.
Draft routed_by_trunks(const Fabric& fabric, const Shape& tree, const Servers& servers, Budget budget);

}  // namespace weft
