#pragma once

#include "engines/balance/balancer.hpp"
#include "engines/turns/turn_weights.hpp"

namespace weft {

// The hosts' base LIDs are routed, and every route rises.
struct RankedDraft {
  TurnOrder order;
  Draft draft;
};

// The n-th escape tree to try.
using EscapeTrees = std::function<Backbone(std::size_t n)>;
EscapeTrees general_escape_trees(const Fabric& fabric, std::uint64_t seed);

RankedDraft make_safe(const Fabric& fabric, const LanePlan& plan, Draft unhindered, const EscapeTrees& escapes,
                      std::uint64_t seed);

// Gives away a few per cent of balance for time. If it `may_give_up`, it first tries the ranks on a few hosts, and
// routes no more if that shows that these lanes are too few.
struct Attempt {
  TurnOrder order;
  std::optional<Draft> draft{};
};
Attempt make_safe_quickly(const Fabric& fabric, const LanePlan& plan, Draft unhindered, const EscapeTrees& escapes,
                          std::uint64_t seed, bool may_give_up);

// Steps 1 and 2.
RankedDraft rank_and_mend(const Fabric& fabric, const LanePlan& plan, Draft unhindered, const EscapeTrees& escapes,
                          std::uint64_t seed);
// The same on one lane. On a large, whole tree it takes the routes to go up and then down, which saves following them.
RankedDraft rank_and_mend_tree(const Fabric& fabric, const Shape& tree, Draft unhindered, std::uint64_t seed);
// Steps 2 and 3, from given ranks.
RankedDraft negotiate_from(const Fabric& fabric, TurnOrder start, Draft unhindered, std::uint64_t seed);

// Routes the remaining LIDs, and adds the SL-to-VL tables.
Routing finish_routing(const Fabric& fabric, std::string engine, RankedDraft ranked);

// The hosts' trees must rise, and still do afterwards.
void lower_peak(const Fabric& fabric, const TurnOrder& order, Draft& draft);
// The same, but only while a round gains a few per cent.
void lower_peak_briefly(const Fabric& fabric, const TurnOrder& order, Draft& draft);

// The same, but only until no channel is above `goal`.
void lower_peak_to(const Fabric& fabric, const TurnOrder& order, float goal, Draft& draft);

// A topological sort that, when a cycle blocks it, takes the buffer with the least weight still to come in for its
// weight going out. It forbids nothing if the turns have no cycle.
BufferRanks sort_by_weight(const TurnGraph& graph);

// Simulated annealing: moves each buffer in turn to a good place among the buffers that it turns from and into.
// `heat` is the starting temperature as a share of a mean turn's weight; at 0 no move makes things worse.
BufferRanks anneal(const TurnGraph& graph, const BufferRanks& start, unsigned sweeps, double heat, Random random);

// Throws Refusal if the lanes depend on the SL. Empty if no entry gains a port.
AdaptiveGroups adaptive_groups_for(const Fabric& fabric, const Routing& routing);

}  // namespace weft
