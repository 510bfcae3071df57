#pragma once

// The entries that one stage can take from the wanted tables.
//
// An entry moves if the dependencies that it adds to the mix close no cycle, if no packet can then circle, and if a
// switch whose packets arrive still has only ways that do. Switches nearest to the destination go first, and LIDs that
// are lost go before those that work. A lost entry that cannot move takes any other way that fits. Failing that it is
// cleared, so that its dependencies are gone by the next stage.

#include "engines/turns/growing_graph.hpp"

namespace weft {

struct MoveRules {
  Uses uses{};
  std::vector<ChannelId> inactive{};  // no working route moves onto these
  bool bridges = true;                // whether a lost entry may take another way than the wanted one
  bool sheds = false;  // whether what is stuck and carries no route between hosts is cleared, multicast included
  bool sidesteps = false;
};

// `next` starts with the tables of `before`, and the graph with the dependencies of their mix. Returns whether an entry
// has taken another way.
bool move_entries(const Fabric& fabric, const Routing& before, const ForwardingTables& wanted, const MoveRules& rules,
                  GrowingGraph& graph, Routing& next);

// After that, with the same graph: entries that are stuck take other ways, which are nearer to the wanted ones. That
// frees turns of the old routes, and shortens the chains in which each switch waits for the one behind it.
void sidestep_entries(const Fabric& fabric, const Routing& before, const ForwardingTables& wanted,
                      const MoveRules& rules, GrowingGraph& graph, Routing& next);

// With no goal: gives lost entries any way that fits, and clears those that find none. `next` differs from `before`
// only at the `frozen` switches, which may hold either's entries and get no others.
void restore_entries(const Fabric& fabric, const Routing& before, const IdVector<SwitchId, bool>& frozen, Uses uses,
                     GrowingGraph& graph, Routing& next);

}  // namespace weft
