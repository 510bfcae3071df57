#include "engines/turns/make_safe.hpp"

#include <algorithm>

#include "engines/balance/counted_demand.hpp"
#include "engines/turns/escape_tree.hpp"
#include "engines/turns/lower_peak.hpp"
#include "engines/turns/rank_search.hpp"
#include "engines/turns/ranked_grower.hpp"

namespace weft {
namespace {

TurnGraph turn_graph(const Fabric& fabric, const TurnWeights& weights, const Backbone& escape) {
  // A turn that no route takes yet is still worth allowing, since a later pass may want it.
  constexpr float idle_turn_per_host = 0.1F;
  return {fabric, weights, escape, idle_turn_per_host * static_cast<float>(fabric.host_count)};
}

// Turn weights count each host as one route. This scales what `weigh` says to the demand.
TurnWeights::WeighSources under_demand(const Fabric& fabric, const ChannelLoads& traffic,
                                       TurnWeights::WeighSources weigh) {
  if (traffic.demand() == nullptr) return weigh;
  return [&fabric, &demand = *traffic.demand(), weigh = std::move(weigh)](TargetId target,
                                                                          IdVector<SwitchId, float>& starting) {
    if (weigh) weigh(target, starting);
    IdVector<SwitchId, std::uint32_t> routes;
    demand.starting_for(fabric.owner[target], routes);
    for (SwitchId at : starting.ids()) {
      const auto hosts = static_cast<float>(std::max(1U, fabric.switches[at].hosts.size()));
      starting[at] *= static_cast<float>(routes[at]) / (demand.routes_per_pair() * hosts);
    }
  };
}

// The ranks that forbid the fewest routes, over a few escape trees, and whether they forbid almost none.
std::pair<TurnOrder, bool> first_order(const Fabric& fabric, const TurnWeights& weights, const EscapeTrees& escapes) {
  constexpr std::size_t most_trees = 4;
  // Moving one route in 10,000 does not show in the balance.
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
  const TreeLoads blank(fabric);
  const auto by_crowding = [&](TargetId target, IdVector<SwitchId, float>& crowding) {
    Tree tree(fabric.switches.size());
    TreeLoads tree_loads = blank;
    read_tree(fabric, draft.tables, target, tree);
    tree_loads.follow(tree);
    std::fill(crowding.begin(), crowding.end(), 0.0F);
    const std::span<const SwitchId> order = tree_loads.farthest_first();
    for (auto at = order.rbegin(); at != order.rend(); ++at) {
      const float here = 2 * (draft.traffic.strain(tree[*at]) - calm) / (peak - calm + 1);
      crowding[*at] = std::max(crowding[fabric.channels[tree[*at]].to], here);
    }
  };
  weights.add_routes(fabric, unhindered, under_demand(fabric, draft.traffic, by_crowding));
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
void negotiate(const Fabric& fabric, TurnWeights& weights, RankedDraft& best, std::uint64_t seed) {
  const ForwardingTables unhindered = best.draft.tables;
  // Within a tenth of what shortest paths reach with no rule at all.
  const float good_enough = 1.1F * best.draft.traffic.peak_strain();
  const unsigned rounds = passes_within(fabric, effort::negotiating, 2, 12);
  const unsigned sweeps = is_large(fabric) ? 20 : 50;
  RankedDraft trial = best;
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
  weights.add_routes(fabric, unhindered.tables, under_demand(fabric, unhindered.traffic, {}));
  return weights;
}

}  // namespace

EscapeTrees general_escape_trees(const Fabric& fabric, std::uint64_t seed) {
  return [&fabric, roots = promising_roots(fabric, Random(seed))](std::size_t n) {
    return grow_escape_tree(fabric, roots, n);
  };
}

RankedDraft rank_and_mend(const Fabric& fabric, const LanePlan& plan, Draft unhindered, const EscapeTrees& escapes,
                          std::uint64_t seed) {
  TurnWeights weights = weigh_turns(fabric, plan, unhindered);
  auto [order, nearly_free] = first_order(fabric, weights, escapes);
  RankedDraft ranked{std::move(order), std::move(unhindered)};
  if (nearly_free) {
    free_first_turns(ranked.order);
    mend_all(fabric, ranked.order, ranked.draft);
  } else {
    negotiate(fabric, weights, ranked, seed);
  }
  return ranked;
}

RankedDraft make_safe(const Fabric& fabric, const LanePlan& plan, Draft unhindered, const EscapeTrees& escapes,
                      std::uint64_t seed) {
  RankedDraft ranked = rank_and_mend(fabric, plan, std::move(unhindered), escapes, seed);
  lower_peak(fabric, ranked.order, ranked.draft);
  return ranked;
}

RankedDraft negotiate_from(const Fabric& fabric, TurnOrder start, Draft unhindered, std::uint64_t seed) {
  TurnWeights weights = weigh_turns(fabric, start.plan, unhindered);
  RankedDraft ranked{std::move(start), std::move(unhindered)};
  negotiate(fabric, weights, ranked, seed);
  lower_peak(fabric, ranked.order, ranked.draft);
  return ranked;
}

Routing finish_routing(const Fabric& fabric, std::string engine, RankedDraft ranked) {
  RankedGrower grower(fabric, ranked.order);
  Routing routing{std::move(engine),
                  finish(fabric, grower, std::move(ranked.draft)),
                  {},
                  map_lanes(fabric, ranked.order.plan),
                  ranked.order.escape};
  routing.ranks.assign(ranked.order.ranks.begin(), ranked.order.ranks.end());
  return routing;
}

}  // namespace weft
