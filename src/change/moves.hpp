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
};

// `next` starts with the tables of `before`, and the graph with the dependencies of their mix. Returns whether an entry
// has taken another way.
bool move_entries(const Fabric& fabric, const Routing& before, const ForwardingTables& wanted, const MoveRules& rules,
                  GrowingGraph& graph, Routing& next);

}  // namespace weft
