// Turns tables that ignore deadlock into safe ones within a lane plan.
//
//  1. Let their traffic choose the turns: rank the buffers so that few routes take a forbidden turn, while all turns of
//     an escape tree stay allowed. Several trees are tried, since an unlucky one forbids turns that hosts need.
//  2. If next to no route is forbidden, as on fat trees, keep the trees and mend them where they must change.
//     Otherwise negotiate: balance again over the allowed turns, let the routes that now crowd a channel weigh more,
//     improve the ranks, and repeat.
//  3. Lower the load of the busiest channels.

#include "engines/turns/make_safe.hpp"

#include <algorithm>
#include <cmath>

#include "engines/balance/counted_demand.hpp"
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
std::pair<TurnOrder, bool> first_order(const Fabric& fabric, const TurnWeights& weights, const EscapeTrees& escapes,
                                       const Budget& budget) {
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
    // No tree saves a fabric whose own routes close many cycles.
    if (least <= next_to_none || least > budget.between(1e4, 300) * next_to_none) break;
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

void anneal_order(const Fabric& fabric, const TurnWeights& weights, TurnOrder& order, unsigned sweeps, unsigned round,
                  std::uint64_t seed) {
  order.ranks = anneal(turn_graph(fabric, weights, order.escape), order.ranks, round == 0 ? sweeps : sweeps / 5,
                       round == 0 ? 3 : 0, Random(seed, 1 + round));
  free_first_turns(order);
}

// Several lanes leave routes short, and lowering the peak then does the rest. So they get less of it as fabrics grow.
unsigned sweeps_for(const LanePlan& plan, const Budget& budget) {
  return plan.lanes == 1 ? budget.passes(steps::annealing, 20, 50)
                         : static_cast<unsigned>(budget.between(50, 24.0 / plan.lanes));
}

// Alternates between routing and ranking, and keeps the best round. The first ranks must be annealed.
void negotiate(const Fabric& fabric, TurnWeights& weights, RankedDraft& best, std::uint64_t seed) {
  const ForwardingTables unhindered = best.draft.tables;
  const Budget budget = best.draft.budget;
  const double good_enough =
      best.draft.traffic.peak_strain() * (weights.plan().lanes == 1 ? 1.1 : budget.between(1.1, 1.5));
  RankedDraft trial = best;
  for (unsigned round = 0; round < budget.passes(steps::negotiating, 4, 12); ++round) {
    if (round > 0) {
      favour_crowded_routes(fabric, trial.draft, unhindered, weights);
      anneal_order(fabric, weights, trial.order, sweeps_for(weights.plan(), budget), round, seed);
    }
    RankedGrower grower(fabric, trial.order);
    balance(fabric, grower, trial.draft, 1);
    if (round > 0 && trial.draft.traffic.peak_strain() >= best.draft.traffic.peak_strain()) continue;
    best = trial;
    if (best.draft.traffic.peak_strain() <= good_enough) break;
  }
}

// What the busiest channel would end up with under this order, from how much longer it makes the routes to a few hosts.
float likely_peak(const Fabric& fabric, const RankedDraft& unhindered) {
  constexpr std::size_t sample = 16;
  // On damaged tori, dragonflies and random graphs the peak rises about this many times as much as the mean.
  constexpr double leverage = 4;
  RankedGrower grower(fabric, unhindered.order);
  TreeLoads tree_loads(fabric);
  Tree tree(fabric.switches.size());
  const auto hops = [&] {
    tree_loads.follow(tree);
    double total = 0;
    for (SwitchId at : tree_loads.farthest_first()) total += tree_loads[at];
    return total;
  };
  std::vector<double> stretches;
  for (std::size_t i = 0; i < sample; ++i) {
    const Endpoint& end = fabric.endpoints[id_at<EndpointId>(i * fabric.host_count / sample)];
    read_tree(fabric, unhindered.draft.tables, end.targets.first, tree);
    const double shortest = hops();
    grower.aim_at(end.at);
    grower.grow(unhindered.draft.traffic, tree);
    stretches.push_back(hops() / std::max(1.0, shortest));
  }
  // The median, since a tree that falls back on the escape tree is far off.
  std::ranges::sort(stretches);
  return static_cast<float>(1 + leverage * (stretches[sample / 2] - 1)) * unhindered.draft.traffic.mean_strain();
}

TurnWeights weigh_turns(const Fabric& fabric, const LanePlan& plan, Draft& unhindered) {
  unhindered.traffic.charge_for_hops();
  TurnWeights weights(fabric, plan);
  weights.add_routes(fabric, unhindered.tables, under_demand(fabric, unhindered.traffic, {}));
  return weights;
}

// Also returns whether that has made it safe, since the first ranks forbid next to nothing.
std::pair<RankedDraft, bool> rank_first(const Fabric& fabric, const TurnWeights& weights, Draft unhindered,
                                        const EscapeTrees& escapes) {
  auto [order, nearly_free] = first_order(fabric, weights, escapes, unhindered.budget);
  RankedDraft ranked{std::move(order), std::move(unhindered)};
  if (nearly_free) {
    free_first_turns(ranked.order);
    mend_all(fabric, ranked.order, ranked.draft);
  }
  return {std::move(ranked), nearly_free};
}

Attempt rank_and_mend(const Fabric& fabric, const LanePlan& plan, Draft unhindered, const EscapeTrees& escapes,
                      std::uint64_t seed, float to_beat) {
  TurnWeights weights = weigh_turns(fabric, plan, unhindered);
  auto [ranked, is_safe] = rank_first(fabric, weights, std::move(unhindered), escapes);
  if (!is_safe) {
    anneal_order(fabric, weights, ranked.order, sweeps_for(plan, ranked.draft.budget), 0, seed);
    if (to_beat < INFINITY && likely_peak(fabric, ranked) > to_beat) return {std::move(ranked.order)};
    negotiate(fabric, weights, ranked, seed);
  }
  return {std::move(ranked.order), std::move(ranked.draft)};
}

}  // namespace

EscapeTrees general_escape_trees(const Fabric& fabric, std::uint64_t seed) {
  return [&fabric, roots = promising_roots(fabric, Random(seed))](std::size_t n) {
    return grow_escape_tree(fabric, roots, n);
  };
}

TurnOrder first_order_of(const Fabric& fabric, Draft& unhindered, const EscapeTrees& escapes, bool& forbids_little) {
  auto [order, is_nearly_free] =
      first_order(fabric, weigh_turns(fabric, one_lane(fabric), unhindered), escapes, unhindered.budget);
  forbids_little = is_nearly_free;
  return std::move(order);
}

RankedDraft rank_and_mend_tree(const Fabric& fabric, const Shape& tree, Draft unhindered, std::uint64_t seed) {
  const EscapeTrees escapes = general_escape_trees(fabric, seed);
  const auto is_on_a_leaf = [&](EndpointId host) { return tree.level[fabric.endpoints[host].at] == 0; };
  if (tree.faults() == 0 && std::ranges::all_of(fabric.hosts().to_vector(), is_on_a_leaf)) {
    TurnWeights weights(fabric, one_lane(fabric));
    weights.add_turns(fabric, [&](const Channel& in, unsigned, const Channel& out) {
      const bool is_valley = tree.level[in.from] >= tree.level[in.to] && tree.level[out.to] >= tree.level[in.to];
      return is_valley ? 0 : static_cast<float>(fabric.host_count);
    });
    unhindered.traffic.charge_for_hops();
    auto [ranked, is_safe] = rank_first(fabric, weights, std::move(unhindered), escapes);
    if (is_safe) return std::move(ranked);
    unhindered = std::move(ranked.draft);
  }
  return rank_and_mend(fabric, one_lane(fabric), std::move(unhindered), escapes, seed, INFINITY).made();
}

Attempt make_safe(const Fabric& fabric, const LanePlan& plan, Draft unhindered, const EscapeTrees& escapes,
                  std::uint64_t seed, float to_beat) {
  Attempt attempt = rank_and_mend(fabric, plan, std::move(unhindered), escapes, seed, to_beat);
  if (attempt.draft) lower_peak(fabric, attempt.order, *attempt.draft);
  return attempt;
}

RankedDraft negotiate_from(const Fabric& fabric, TurnOrder start, Draft unhindered, std::uint64_t seed) {
  TurnWeights weights = weigh_turns(fabric, start.plan, unhindered);
  RankedDraft ranked{std::move(start), std::move(unhindered)};
  anneal_order(fabric, weights, ranked.order, sweeps_for(weights.plan(), ranked.draft.budget), 0, seed);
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
