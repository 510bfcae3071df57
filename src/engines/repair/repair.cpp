// Re-routing that keeps what it can.
//
// Where lanes follow the SL and the engine's own rule still reaches every pair, the broken trees are taken from a fresh
// routing. Otherwise the buffers are ranked so that the old routes still rise, the backbone is joined up again, and the
// broken trees are mended within those ranks. Branches then move off the channels that this has crowded. The old and
// the new routes share one order, which is most of what keeps a mix of them free of loops.

#include "engines/repair/repair.hpp"

#include <algorithm>

#include <weft/analysis.hpp>

#include <weft/text.hpp>
#include "engines/balance/choice_grower.hpp"
#include "engines/contention/contention.hpp"
#include "engines/turns/ranked_grower.hpp"

namespace weft {
namespace {

// Routes made by one rule are safe together, whichever run made them.
Routing splice(const Fabric& fabric, const CarriedOver& before, Routing fresh) {
  ForwardingTables tables = before.routing.tables;
  for (TargetId target : before.broken) {
    for (SwitchId at : fabric.switches.ids()) {
      const ChannelId old = next_channel(fabric, tables, at, target);
      const ChannelId now = next_channel(fabric, fresh.tables, at, target);
      const bool parallel =
          old != no_id<ChannelId> && now != no_id<ChannelId> && fabric.channels[old].to == fabric.channels[now].to;
      if (!parallel) tables.set(at, target, fresh.tables.port(at, target));
    }
  }
  fresh.tables = std::move(tables);
  return fresh;
}

// Keeps what is left of the old tree, from the root of its largest part. A part that was cut off hangs on again by its
// top switch if it can. Each `attempt` prefers other cables.
Backbone rejoined(const Fabric& fabric, const Backbone& old, std::uint64_t attempt) {
  IdVector<SwitchId, std::uint32_t> size(fabric.switches.size());
  for (SwitchId at : fabric.switches.ids()) {
    while (old[at] != no_id<ChannelId>) at = fabric.channels[old[at]].to;
    ++size[at];
  }
  std::vector<SwitchId> roots = fabric.switches.ids().to_vector();
  std::stable_sort(roots.begin(), roots.end(), [&](SwitchId a, SwitchId b) { return size[a] > size[b]; });
  return grow_tree(fabric, roots, 0, [&](ChannelId id) {
    const Channel& down = fabric.channels[id];
    if (old[down.to] == down.reverse || old[down.from] == id) return 0U;
    const unsigned luck = attempt == 0 ? 0 : Random(attempt, raw(id)).below(64);
    return 1 + luck + (old[down.to] == no_id<ChannelId> || attempt % 2 == 1 ? 0 : 64) +
           (fabric.switches[down.from].hosts.empty() ? 0 : 16);
  });
}

// Loads count the routes to each host's first LID.
bool carries_traffic(const Fabric& fabric, TargetId target) {
  return fabric.is_host(fabric.owner[target]) && target == fabric.endpoints[fabric.owner[target]].targets.first;
}

// The old entries wherever they still lead home, and shortest paths to those from elsewhere, with no thought for
// deadlock. Each detour adds to the traffic, or all would ask for the same few turns.
ForwardingTables with_wanted_detours(const Fabric& fabric, const CarriedOver& before, ChannelLoads traffic) {
  ForwardingTables tables = before.routing.tables;
  ChoiceGrower grower(fabric, shortest_choices(fabric));
  Tree old(fabric.switches.size());
  Tree tree(fabric.switches.size());
  TreeLoads tree_loads(fabric);
  for (TargetId target : before.broken) {
    read_tree(fabric, tables, target, old);
    const bool counts = carries_traffic(fabric, target);
    if (counts) tree_loads.aim_at(fabric.owner[target], traffic);
    tree_loads.follow(old);
    grower.aim_at(fabric.home(target));
    grower.grow(traffic, tree);
    IdVector<SwitchId, bool> arrives(fabric.switches.size());
    arrives[fabric.home(target)] = true;
    const std::span<const SwitchId> order = tree_loads.farthest_first();
    for (auto at = order.rbegin(); at != order.rend(); ++at) {
      if (*at == fabric.home(target) || !arrives[fabric.channels[old[*at]].to]) continue;
      arrives[*at] = true;
      tree[*at] = old[*at];
    }
    write_tree(fabric, tree, target, tables);
    if (!counts) continue;
    traffic.add(old, tree_loads, -1);
    tree_loads.count(tables, target, +1, traffic);
  }
  return tables;
}

// The last order, if a rejoined backbone rises in it. On several lanes it would seldom allow the detours.
std::optional<TurnOrder> kept_order(const Fabric& fabric, const Routing& old, const LanePlan& plan) {
  if (plan.lanes > 1 || old.ranks.size() != plan.buffer_count()) return std::nullopt;
  TurnOrder order{plan, old.backbone, BufferRanks(old.ranks.begin(), old.ranks.end())};
  if (std::count(old.backbone.begin(), old.backbone.end(), no_id<ChannelId>) == fabric.piece_count) return order;
  for (std::uint64_t attempt = 0; attempt < 8; ++attempt) {
    order.escape = rejoined(fabric, old.backbone, attempt);
    if (rises_along_escape(fabric, order)) return order;
  }
  return std::nullopt;
}

TurnOrder order_for_old_routes(const Fabric& fabric, const CarriedOver& before, const LanePlan& plan,
                               const ChannelLoads& traffic, const Routing* fresh, const EngineOptions& options) {
  const Routing& old = before.routing;
  TurnWeights kept(fabric, plan);
  // An entry in service outweighs a detour that is only wished for.
  const float in_service = options.variant % 2 == 0 ? 4 : 64;
  kept.add_entries(fabric, old.tables, fabric.owner.ids().to_vector(), in_service);
  // Another engine's routes to switches may stand in the way of its hosts'.
  if (old.backbone.empty()) kept.add_routes(fabric, old.tables);
  TurnWeights wanted = kept;
  wanted.add_entries(fabric, with_wanted_detours(fabric, before, traffic), before.broken, 1);
  constexpr float merely_possible = 0.01F;
  if (fresh != nullptr) wanted.add_entries(fabric, fresh->tables, fabric.owner.ids().to_vector(), merely_possible);
  const bool whole = std::count(old.backbone.begin(), old.backbone.end(), no_id<ChannelId>) == fabric.piece_count;
  constexpr unsigned most_trees = 8;
  TurnOrder best;
  double least = std::numeric_limits<double>::infinity();
  for (std::uint64_t attempt = 0;
       attempt < (whole ? 1 : Budget(fabric, options.effort).passes(steps::trying_trees, 2, most_trees)) && least > 0;
       ++attempt) {
    const Backbone escape = whole ? old.backbone
                            : old.backbone.empty()
                                ? general_escape_trees(fabric, options.seed)(attempt)
                                : rejoined(fabric, old.backbone, attempt + most_trees * options.variant);
    const TurnGraph graph(fabric, wanted, escape, 0);
    const auto consider = [&](const BufferRanks& ranks) {
      if (const double forbidden = graph.forbidden_weight(ranks); forbidden < least) {
        least = forbidden;
        best = {plan, escape, ranks};
      }
    };
    if (options.variant == 0) consider(sort_by_weight(graph));
    const double heat = options.variant == 0 ? 0 : 0.02;
    if (least > 0) {
      consider(anneal(graph, sort_by_weight(TurnGraph(fabric, kept, escape, 0)), 4, heat,
                      Random(options.seed, attempt + most_trees * options.variant)));
    }
  }
  return best;
}

Repair mend_within(const Fabric& fabric, const CarriedOver& before, const LanePlan& plan, const EngineOptions& options,
                   const Routing* fresh = nullptr) {
  const Routing& old = before.routing;
  Repair result{{old.engine, old.tables, old.sls, map_lanes(fabric, plan), old.backbone, old.remark}};
  ForwardingTables& tables = result.routing.tables;
  ChannelLoads traffic = traffic_of(fabric, tables, options.demand);
  traffic.charge_for_hops();
  const float peak_before = traffic.peak_strain();
  const std::optional<TurnOrder> kept =
      fresh == nullptr && options.variant == 0 ? kept_order(fabric, old, plan) : std::nullopt;
  const TurnOrder order = kept ? *kept : order_for_old_routes(fabric, before, plan, traffic, fresh, options);

  RankedGrower grower(fabric, order);
  Tree tree(fabric.switches.size());
  TreeLoads tree_loads(fabric);
  for (TargetId target : kept ? before.broken : fabric.owner.ids().to_vector()) {
    read_tree(fabric, tables, target, tree);
    grower.aim_at(fabric.home(target));
    if (!std::binary_search(before.broken.begin(), before.broken.end(), target) &&
        !grower.needs_mending(tree, fabric.home(target)))
      continue;
    const bool counts = carries_traffic(fabric, target);
    if (counts) tree_loads.aim_at(fabric.owner[target], traffic);
    const auto count = [&](int sign) {
      if (!counts) return;
      tree_loads.follow(tree);
      traffic.add(tree, tree_loads, sign);
    };
    if (const auto resumed = mend_locally(fabric, order, traffic, fabric.home(target), tree)) {
      if (counts && traffic.demand() == nullptr) {
        add_resumed(fabric, tree, *resumed, traffic);
      } else if (counts) {
        tree_loads.count(tables, target, -1, traffic);
        count(+1);
      }
    } else {
      read_tree(fabric, tables, target, tree);
      count(-1);
      tree[fabric.home(target)] = no_id<ChannelId>;
      grower.mend(traffic, tree, true);
      count(+1);
    }
    write_tree(fabric, tree, target, tables);
  }
  result.routing.backbone = order.escape;
  result.routing.ranks.assign(order.ranks.begin(), order.ranks.end());
  const float bound = traffic.routes_per_pair() * static_cast<float>(shortest_paths(fabric).load_bound);
  constexpr float close = 1.02F;
  const float goal = fresh == nullptr ? std::max(peak_before, close * bound)
                                      : close * traffic_of(fabric, fresh->tables, options.demand).peak_strain();
  Draft draft(fabric, Budget(fabric, options.effort));
  draft.tables = std::move(tables);
  draft.traffic = std::move(traffic);
  // Known traffic is adapted to afterwards, flow by flow.
  if (!options.demand.is_known()) lower_peak_to(fabric, order, goal, draft);
  tables = std::move(draft.tables);
  const float peak = draft.traffic.peak_strain();
  // Routing afresh is slow, so it is tried only if this repair raised the peak and left it far above the bound.
  constexpr float raised = 1.04F;
  constexpr float far_above = 2.5F;
  result.strained = peak > raised * peak_before && peak > far_above * bound;
  return result;
}

// The lane after each old channel as it was, and after a new one as near to that in `fresh` as the old lanes allow.
LanePlan lanes_with_new_cables(const Fabric& fabric, const CarriedOver& before, const Routing& fresh) {
  IdVector<ChannelId, Vl> after(fabric.channels.size(), drop_vl);
  Vl lowest = drop_vl;
  Vl highest = 0;
  const auto lane_after = [&](const Routing& routing, ChannelId in, ChannelId out) {
    return routing.lanes.at_turn(fabric.heads[in], fabric.channels[in].to_port, fabric.exit_ports[out])[0];
  };
  for (ChannelId id : fabric.channels.ids()) {
    if (!before.known_channel[id]) continue;
    after[id] = lane_after(before.routing, id, fabric.channels[id].reverse);
    lowest = std::min(lowest, after[id]);
    highest = std::max(highest, after[id]);
  }
  return plan_lanes(fabric, [&](ChannelId id) {
    return before.known_channel[id]
               ? after[id]
               : std::clamp(lane_after(fresh, id, fabric.channels[id].reverse), std::min(lowest, highest), highest);
  });
}

}  // namespace

void rank_buffers(const Fabric& fabric, Routing& routing) {
  routing.ranks.clear();
  const auto after = lanes_by_turn(fabric, routing.lanes);
  if (!after) return;
  TurnWeights turns(fabric, plan_lanes(fabric, [&](ChannelId id) { return (*after)[id]; }));
  turns.add_entries(fabric, routing.tables, fabric.owner.ids().to_vector(), 1);
  const BufferRanks ranks = sort_by_weight(TurnGraph(fabric, turns, routing.backbone, 0));
  routing.ranks.assign(ranks.begin(), ranks.end());
}

bool adapt(const Fabric& fabric, const EngineOptions& options, Routing& routing) {
  const auto after = lanes_by_turn(fabric, routing.lanes);
  if (!after) return false;
  LanePlan plan = plan_lanes(fabric, [&](ChannelId id) { return (*after)[id]; });
  if (routing.ranks.size() != plan.buffer_count()) return false;
  RankedDraft ranked{{std::move(plan), routing.backbone, BufferRanks(routing.ranks.begin(), routing.ranks.end())},
                     Draft(fabric, Budget(fabric, options.effort))};
  ranked.draft.traffic = traffic_of(fabric, routing.tables);
  ranked.draft.tables = std::move(routing.tables);
  adapt_to_known(fabric, options, ranked);
  routing.tables = std::move(ranked.draft.tables);
  return true;
}

std::optional<Repair> repair(const Fabric& fabric, const CarriedOver& before, const EngineOptions& options) {
  const Routing& old = before.routing;
  if (old.backbone.empty()) {
    const auto after = lanes_by_turn(fabric, old.lanes);
    Repair result = mend_within(
        fabric, before, plan_lanes(fabric, [&](ChannelId id) { return after ? (*after)[id] : Vl{0}; }), options);
    std::tie(result.routing.engine, result.routing.remark) = std::pair("weave", "");
    return result;
  }
  if (before.gained_cables) return std::nullopt;
  if (before.broken.empty() && before.lost_cables == 0) return Repair{old};
  const EngineTraits traits = traits_of(old.engine);
  auto after = lanes_by_turn(fabric, old.lanes);
  if (!after && traits.rule_holds != nullptr && traits.rule_holds(fabric, old, options))
    return Repair{splice(fabric, before, find_named(engines(), "engine", old.engine).route(fabric, options))};
  if (!after && traits.detour_lanes != nullptr) after = traits.detour_lanes(fabric, options);
  if (!after) return std::nullopt;
  return mend_within(fabric, before, plan_lanes(fabric, [&](ChannelId id) { return (*after)[id]; }), options);
}

std::optional<Repair> repair_beside(const Fabric& fabric, const CarriedOver& before, const EngineOptions& options,
                                    const Routing& fresh) {
  if (before.routing.backbone.empty()) return repair(fabric, before, options);
  if (before.routing.ranks.empty()) return std::nullopt;
  return mend_within(fabric, before, lanes_with_new_cables(fabric, before, fresh), options, &fresh);
}

}  // namespace weft
