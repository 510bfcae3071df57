#include "engines/weaving.hpp"

#include <algorithm>

#include "engines/escape_tree.hpp"
#include "engines/rank_search.hpp"
#include "engines/ranked_grower.hpp"
#include "engines/relief.hpp"

namespace weft {
namespace {

TurnGraph turn_graph(const Fabric& fabric, const TurnWeights& weights, const Backbone& escape) {
  return {fabric, weights, escape, 0.1F * static_cast<float>(fabric.host_count)};
}

// Also returns whether it forbids next to no route.
std::pair<TurnOrder, bool> first_order(const Fabric& fabric, const TurnWeights& weights, const EscapeTrees& escapes) {
  constexpr std::size_t most_trees = 4;
  const double next_to_none = 1e-4 * fabric.host_count * fabric.host_count;
  TurnOrder best;
  double least = 0;
  for (std::size_t attempt = 0; attempt < std::min(fabric.switches.size(), most_trees); ++attempt) {
    Backbone escape = escapes(attempt);
    const TurnGraph graph = turn_graph(fabric, weights, escape);
    BufferRanks ranks = sort_by_weight(graph);
    const double forbidden = graph.forbidden_weight(ranks);
    if (attempt > 0 && forbidden >= least) continue;
    least = forbidden;
    best = {weights.plan(), std::move(escape), std::move(ranks)};
    if (least <= next_to_none) break;
  }
  return {std::move(best), least <= next_to_none};
}

// The routes that crowd the busiest channels do so because their own shortest paths are forbidden. This makes the turns
// of those paths weigh more.
void favour_crowded_routes(const Fabric& fabric, const Draft& draft, const ForwardingTables& unhindered,
                           TurnWeights& weights) {
  const float peak = draft.traffic.peak_strain();
  const float calm = (peak + draft.traffic.mean_strain()) / 2;
  const Flows blank(fabric);
  weights.add_routes(fabric, unhindered, [&](TargetId target, IdVector<SwitchId, float>& crowding) {
    Tree tree(fabric.switches.size());
    Flows flows = blank;
    read_tree(fabric, draft.tables, target, tree);
    flows.follow(tree);
    std::fill(crowding.begin(), crowding.end(), 0.0F);
    const std::span<const SwitchId> order = flows.farthest_first();
    for (auto at = order.rbegin(); at != order.rend(); ++at) {
      const float here = 2 * (draft.traffic.strain(tree[*at]) - calm) / (peak - calm + 1);
      crowding[*at] = std::max(crowding[fabric.channels[tree[*at]].to], here);
    }
  });
}

// If only first hops use lane 0, nothing waits for it, so it may rank lowest and every first turn is allowed.
void free_first_turns(TurnOrder& order) {
  const LanePlan& plan = order.plan;
  if (std::find(plan.after.begin(), plan.after.end(), 0) != plan.after.end()) return;
  std::vector<BufferId> lowest_first(order.ranks.size());
  for (BufferId buffer : order.ranks.ids()) lowest_first[order.ranks[buffer]] = buffer;
  std::stable_partition(lowest_first.begin(), lowest_first.end(),
                        [&](BufferId buffer) { return raw(buffer) % plan.lanes == 0; });
  order.ranks = ranks_from_order(lowest_first);
}

// Alternates between ranking and routing, and keeps the best round.
void negotiate(const Fabric& fabric, TurnWeights& weights, Woven& best, std::uint64_t seed) {
  const ForwardingTables unhindered = best.draft.tables;
  const float good_enough = 1.1F * best.draft.traffic.peak_strain();
  const unsigned rounds = passes_within(fabric, 2e8, 2, 12);
  const unsigned sweeps = is_large(fabric) ? 20 : 50;
  Woven trial = best;
  for (unsigned round = 0; round < rounds; ++round) {
    if (round > 0) favour_crowded_routes(fabric, trial.draft, unhindered, weights);
    trial.order.ranks = anneal(turn_graph(fabric, weights, trial.order.escape), trial.order.ranks,
                               round == 0 ? sweeps : sweeps / 5, round == 0 ? 3 : 0, Random(seed, 1 + round));
    free_first_turns(trial.order);
    RankedGrower grower(fabric, trial.order);
    balance(fabric, grower, trial.draft, 1);
    if (round > 0 && trial.draft.traffic.peak_strain() >= best.draft.traffic.peak_strain()) continue;
    best = trial;
    if (best.draft.traffic.peak_strain() <= good_enough) return;
  }
}

TurnWeights weigh_turns(const Fabric& fabric, const LanePlan& plan, Draft& unhindered) {
  unhindered.traffic.charge_for_hops();
  TurnWeights weights(fabric, plan);
  weights.add_routes(fabric, unhindered.tables);
  return weights;
}

}  // namespace

EscapeTrees general_escape_trees(const Fabric& fabric, std::uint64_t seed) {
  return [&fabric, roots = promising_roots(fabric, Random(seed))](std::size_t n) {
    return grow_escape_tree(fabric, roots, n);
  };
}

Woven weave_within(const Fabric& fabric, const LanePlan& plan, Draft unhindered, const EscapeTrees& escapes,
                   std::uint64_t seed) {
  TurnWeights weights = weigh_turns(fabric, plan, unhindered);
  auto [order, nearly_free] = first_order(fabric, weights, escapes);
  Woven woven{std::move(order), std::move(unhindered)};
  if (nearly_free) {
    free_first_turns(woven.order);
    mend_all(fabric, woven.order, woven.draft);
  } else {
    negotiate(fabric, weights, woven, seed);
  }
  relieve(fabric, woven.order, woven.draft);
  return woven;
}

Woven negotiate_from(const Fabric& fabric, TurnOrder start, Draft unhindered, std::uint64_t seed) {
  TurnWeights weights = weigh_turns(fabric, start.plan, unhindered);
  Woven woven{std::move(start), std::move(unhindered)};
  negotiate(fabric, weights, woven, seed);
  relieve(fabric, woven.order, woven.draft);
  return woven;
}

Routing finish_weaving(const Fabric& fabric, std::string engine, Woven woven) {
  RankedGrower grower(fabric, woven.order);
  Routing routing{std::move(engine),
                  finish(fabric, grower, std::move(woven.draft)),
                  {},
                  map_lanes(fabric, woven.order.plan),
                  woven.order.escape};
  routing.ranks.assign(woven.order.ranks.begin(), woven.order.ranks.end());
  return routing;
}

}  // namespace weft
