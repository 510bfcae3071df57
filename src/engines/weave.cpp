#include "engines/weave.hpp"

#include <algorithm>

#include "engines/choice_grower.hpp"
#include "engines/rank_search.hpp"
#include "engines/ranked_grower.hpp"
#include "engines/relief.hpp"

namespace weft {
namespace {

struct Ranking {
  EscapeTree escape;
  ChannelRanks ranks;
  bool nearly_free = false;  // it forbids next to no route
};

Ranking first_ranking(const Fabric& fabric, const TurnWeights& weights, std::uint64_t seed) {
  constexpr std::size_t most_roots = 4;
  const std::vector<SwitchId> roots = promising_roots(fabric, Random(seed));
  Ranking best;
  double least = 0;
  for (std::size_t attempt = 0; attempt < std::min(roots.size(), most_roots) && !best.nearly_free; ++attempt) {
    EscapeTree escape = grow_escape_tree(fabric, roots, attempt);
    const TurnGraph graph(fabric, weights, escape);
    ChannelRanks ranks = sort_by_weight(graph);
    const double forbidden = graph.forbidden_weight(ranks);
    if (attempt > 0 && forbidden >= least) continue;
    least = forbidden;
    best = {std::move(escape), std::move(ranks), forbidden <= 1e-4 * fabric.host_count * fabric.host_count};
  }
  return best;
}

// The routes that crowd the busiest channels do so because their own shortest paths are forbidden. This makes the turns
// of those paths weigh more.
void favour_crowded_routes(const Fabric& fabric, const Draft& draft, const ForwardingTables& unhindered,
                           TurnWeights& weights) {
  const float peak = draft.traffic.peak_strain();
  const float calm = (peak + draft.traffic.mean_strain()) / 2;
  Tree tree(fabric.switches.size());
  Flows flows(fabric);
  weights.add_routes(fabric, unhindered, [&](TargetId target, IdVector<SwitchId, float>& crowding) {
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

// Alternates between ranking and routing, and leaves the best of both in `ranking` and `draft`.
void negotiate(const Fabric& fabric, TurnWeights& weights, Ranking& ranking, Draft& draft, std::uint64_t seed) {
  const ForwardingTables unhindered = draft.tables;
  const float good_enough = 1.1F * draft.traffic.peak_strain();
  const unsigned rounds = passes_within(fabric, 2e8, 2, 12);
  Draft trial = draft;
  ChannelRanks ranks = ranking.ranks;
  for (unsigned round = 0; round < rounds; ++round) {
    if (round > 0) favour_crowded_routes(fabric, trial, unhindered, weights);
    ranks = anneal(TurnGraph(fabric, weights, ranking.escape), ranks, round == 0 ? 50 : 10, round == 0 ? 3 : 0,
                   Random(seed, 1 + round));
    RankedGrower grower(fabric, ranks);
    balance(fabric, grower, trial, 1);
    if (round > 0 && trial.traffic.peak_strain() >= draft.traffic.peak_strain()) continue;
    draft = trial;
    ranking.ranks = ranks;
    if (draft.traffic.peak_strain() <= good_enough) return;
  }
}

}  // namespace

Routing route_weave(const Fabric& fabric, const EngineOptions& options) {
  Draft draft(fabric);
  ChoiceGrower shortest(fabric, shortest_choices(fabric));
  balance(fabric, shortest, draft, choice_passes(fabric));
  draft.traffic.charge_for_hops();
  TurnWeights weights(fabric);
  weights.add_routes(fabric, draft.tables);
  Ranking ranking = first_ranking(fabric, weights, options.seed);
  if (!ranking.nearly_free) negotiate(fabric, weights, ranking, draft, options.seed);
  RankedGrower ranked(fabric, ranking.ranks);
  mend_all(fabric, ranked, draft);
  relieve(fabric, ranking.ranks, draft);
  return {"weave", finish(fabric, ranked, std::move(draft))};
}

}  // namespace weft
