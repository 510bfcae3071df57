#pragma once

// Two ways to split the switches into a dragonfly's groups.

#include "topology/recognise/adjacency.hpp"

namespace weft {

struct GroupPlan {
  std::uint32_t size;
  std::uint32_t count;
  std::uint32_t cables_between;
};

using GroupLabels = IdVector<SwitchId, std::uint32_t>;

// Grows one near-clique after another. That is enough when the groups are the fabric's largest cliques.
GroupLabels grow_groups(const Adjacency& graph, const GroupPlan& plan);

// Then swaps switches until no two groups have more cables between them than planned. It finds small groups, which
// global links can mimic or outgrow.
GroupLabels anneal_groups(const Adjacency& graph, const GroupPlan& plan);

}  // namespace weft
