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

// It first tries the ranks on a few hosts, and gives up with no draft if their routes promise a peak over `to_beat`.
struct Attempt {
  TurnOrder order;
  std::optional<Draft> draft{};

  RankedDraft made() && { return {std::move(order), std::move(draft).value()}; }
};
Attempt make_safe(const Fabric& fabric, const LanePlan& plan, Draft unhindered, const EscapeTrees& escapes,
                  std::uint64_t seed, float to_beat = INFINITY);

// Steps 1 and 2 on one lane. On a whole tree it takes the routes to go up and then down, which saves following them.
RankedDraft rank_and_mend_tree(const Fabric& fabric, const Shape& tree, Draft unhindered, std::uint64_t seed);
// Step 1 on one lane.
TurnOrder first_order_of(const Fabric& fabric, Draft& unhindered, const EscapeTrees& escapes, bool& forbids_little);
// Steps 2 and 3, from given ranks.
RankedDraft negotiate_from(const Fabric& fabric, TurnOrder start, Draft unhindered, std::uint64_t seed);

// Routes the remaining LIDs, and adds the SL-to-VL tables.
Routing finish_routing(const Fabric& fabric, std::string engine, RankedDraft ranked);

// The hosts' trees must rise, and still do afterwards.
void lower_peak(const Fabric& fabric, const TurnOrder& order, Draft& draft);
// The same, but only until no channel is above `goal`.
void lower_peak_to(const Fabric& fabric, const TurnOrder& order, float goal, Draft& draft);

// The same for a known demand, which is to fit everywhere and not only on the busiest channels. No channel's load under
// all pairs rises past `limit`, and an entry that `is_pinned` stays.
struct Bystanders {
  ChannelLoads& all_pairs;
  float limit;
  std::function<bool(SwitchId, TargetId)> is_pinned;
};
void fit_demand(const Fabric& fabric, const TurnOrder& order, float capacity, const Bystanders& others, Draft& draft);

// A topological sort that, when a cycle blocks it, takes the buffer with the least weight still to come in for its
// weight going out. It forbids nothing if the turns have no cycle.
BufferRanks sort_by_weight(const TurnGraph& graph);

// Simulated annealing: moves each buffer in turn to a good place among the buffers that it turns from and into.
// `heat` is the starting temperature as a share of a mean turn's weight; at 0 no move makes things worse.
BufferRanks anneal(const TurnGraph& graph, const BufferRanks& start, unsigned sweeps, double heat, Random random);

// Throws Refusal if the lanes depend on the SL. Empty if no entry gains a port.
AdaptiveGroups adaptive_groups_for(const Fabric& fabric, const Routing& routing);

}  // namespace weft
