// Up*/down* and flexible routing, on one lane for any fabric: our reconstructions from the abstracts of Sancho et al.
//
// updown numbers the switches by a search from a root. A route goes to lower numbers and then to higher ones. Tables
// see only the destination, so a switch that some route enters going down must itself go on down; growing each tree
// outwards from its destination ensures that. A few central roots are tried, and the least loaded is kept.
//
// Up*/down* breaks both directions of a cycle at the same switch. flexible starts from the depth-first numbering and
// moves each one-way ban to where it costs least, keeping the dependencies acyclic and every pair connected. On a large
// torus no such small moves gain anything, so there it also starts from dimension order.

#include "engines/algorithms/algorithms.hpp"

#include <algorithm>

#include "engines/turns/ranked_grower.hpp"
#include "fabric/distances.hpp"

namespace weft {
namespace {

using Numbers = IdVector<SwitchId, std::uint32_t>;
constexpr std::uint32_t unnumbered = UINT32_MAX;

// Goes on to the neighbour with the most links back, so that the numbered switches stay compact and bans are spread.
void number_depth_first(const Fabric& fabric, SwitchId root, Numbers& numbers, std::uint32_t& next) {
  Numbers links_back(fabric.switches.size());
  for (std::vector<SwitchId> path{root}; !path.empty();) {
    const SwitchId at = path.back();
    const bool fresh = numbers[at] == unnumbered;
    if (fresh) numbers[at] = next++;
    SwitchId best = no_id<SwitchId>;
    for (ChannelId channel : fabric.leaving(at)) {
      const SwitchId to = fabric.channels[channel].to;
      links_back[to] += fresh ? 1 : 0;
      if (numbers[to] == unnumbered && (best == no_id<SwitchId> || links_back[to] > links_back[best])) best = to;
    }
    best == no_id<SwitchId> ? path.pop_back() : path.push_back(best);
  }
}

Numbers number_switches(const Fabric& fabric, const std::vector<SwitchId>& roots, std::size_t first,
                        TreeSearch search) {
  Numbers numbers(fabric.switches.size(), unnumbered);
  std::uint32_t next = 0;
  for (std::size_t i = 0; i < roots.size(); ++i) {
    const SwitchId root = roots[(first + i) % roots.size()];
    if (numbers[root] != unnumbered) continue;
    if (search == TreeSearch::depth_first) {
      number_depth_first(fabric, root, numbers, next);
    } else {
      for (SwitchId at : distances_from(fabric, {root}).nearest_first) numbers[at] = next++;
    }
  }
  return numbers;
}

TurnOrder updown_order(const Fabric& fabric, const Numbers& numbers) {
  TurnOrder order{one_lane(fabric), Backbone(fabric.switches.size(), no_id<ChannelId>)};
  const auto height = [&](ChannelId id) { return numbers[fabric.channels[id].to]; };
  std::vector<std::pair<std::int64_t, BufferId>> keyed;
  for (ChannelId id : fabric.channels.ids()) {
    const SwitchId from = fabric.channels[id].from;
    const bool up = height(id) < numbers[from];
    keyed.emplace_back(up ? -std::int64_t{numbers[from]} : numbers[from], BufferId{raw(id)});
    if (up && (order.escape[from] == no_id<ChannelId> || height(id) < height(order.escape[from])))
      order.escape[from] = id;
  }
  std::sort(keyed.begin(), keyed.end());
  order.ranks.resize(keyed.size());
  for (Rank rank = 0; rank < keyed.size(); ++rank) order.ranks[keyed[rank].second] = rank;
  return order;
}

// Of a sample of the promising roots, those nearest to all other switches come first.
std::vector<SwitchId> central_roots(const Fabric& fabric, std::uint64_t seed) {
  std::vector<SwitchId> roots = promising_roots(fabric, Random(seed));
  std::vector<std::pair<std::uint64_t, SwitchId>> sample;
  for (SwitchId root : std::span(roots).first(std::min<std::size_t>(roots.size(), 64))) {
    std::uint64_t total = fabric.switches[root].hosts.empty() ? 1ULL << 40U : 0;
    for (Hops hops : distances_from(fabric, {root}).hops) total += hops;
    sample.emplace_back(total, root);
  }
  std::stable_sort(sample.begin(), sample.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  for (std::size_t i = 0; i < sample.size(); ++i) roots[i] = sample[i].second;
  return roots;
}

RankedDraft balanced_under(const Fabric& fabric, TurnOrder order, const EngineOptions& options) {
  // A first round along shortest paths sets the price of a hop.
  RankedDraft trial{std::move(order), balanced_within(fabric, shortest_choices(fabric), Budget(fabric, options.effort),
                                                      options.demand, 1)};
  trial.draft.traffic.charge_for_hops();
  RankedGrower grower(fabric, trial.order);
  balance(fabric, grower, trial.draft, trial.draft.budget.passes(steps::trying_trees, 1, 3));
  return trial;
}

}  // namespace

RankedDraft best_updown(const Fabric& fabric, const EngineOptions& options, TreeSearch search) {
  const std::vector<SwitchId> roots = central_roots(fabric, options.seed);
  std::optional<RankedDraft> best;
  for (std::size_t first = 0;
       first < std::min<std::size_t>(roots.size(), Budget(fabric, options.effort).passes(steps::trying_trees, 1, 4));
       ++first) {
    RankedDraft trial =
        balanced_under(fabric, updown_order(fabric, number_switches(fabric, roots, first, search)), options);
    if (!best || trial.draft.traffic.peak_strain() < best->draft.traffic.peak_strain()) best = std::move(trial);
  }
  lower_peak(fabric, best->order, best->draft);
  return std::move(*best);
}

Routing route_updown(const Fabric& fabric, const EngineOptions& options) {
  return finish_routing(fabric, "updown", best_updown(fabric, options, options.tree));
}

RankedDraft best_flexible(const Fabric& fabric, const EngineOptions& options) {
  const Budget budget(fabric, options.effort);
  RankedDraft best = best_updown(fabric, options, TreeSearch::depth_first);
  const Draft unhindered = balanced_within(fabric, shortest_choices(fabric), budget, options.demand);
  const std::vector<SwitchId> roots = central_roots(fabric, options.seed);
  const float start_peak = best.draft.traffic.peak_strain();
  const std::optional<Shape> grid = grid_of(fabric, options);
  // On a whole torus all places are alike.
  const std::size_t places = !grid ? 0 : grid->faults() == 0 ? 1 : budget.passes(steps::trying_trees, 2, 8);
  for (SwitchId origin : std::span(roots).first(std::min(places, roots.size()))) {
    RankedDraft apart = in_grid_order(fabric, *grid, 1, origin, options);
    if (apart.draft.traffic.peak_strain() < best.draft.traffic.peak_strain()) best = std::move(apart);
  }
  const unsigned attempts = budget.passes(steps::restarting, 1, 8);
  // A lucky tree is hard to beat, so it tries for longer while it has gained nothing.
  for (unsigned attempt = 0; attempt < (best.draft.traffic.peak_strain() < start_peak ? attempts : attempts * attempts);
       ++attempt) {
    TurnOrder start = attempt == 0
                          ? best.order
                          : updown_order(fabric, number_switches(fabric, roots, attempt, TreeSearch::depth_first));
    RankedDraft moved = negotiate_from(fabric, std::move(start), unhindered, options.seed + attempt);
    if (moved.draft.traffic.peak_strain() < best.draft.traffic.peak_strain()) best = std::move(moved);
  }
  return best;
}

Routing route_flexible(const Fabric& fabric, const EngineOptions& options) {
  return finish_routing(fabric, "flexible", best_flexible(fabric, options));
}

}  // namespace weft
