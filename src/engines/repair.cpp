#include "engines/repair.hpp"

#include <algorithm>

#include "check/bounds.hpp"
#include "engines/choice_grower.hpp"
#include "engines/dragonfly_routes.hpp"
#include "engines/ecube.hpp"
#include "engines/escape_tree.hpp"
#include "engines/patch.hpp"
#include "engines/rank_search.hpp"
#include "engines/ranked_grower.hpp"
#include "engines/table_traffic.hpp"
#include "engines/turn_weights.hpp"
#include "support/setting.hpp"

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

// The old entries wherever they still lead home, and shortest paths to those from elsewhere, with no thought for
// deadlock.
ForwardingTables with_wanted_detours(const Fabric& fabric, const CarriedOver& before, const Traffic& traffic) {
  ForwardingTables tables = before.routing.tables;
  ChoiceGrower grower(fabric, shortest_choices(fabric));
  Tree old(fabric.switches.size());
  Tree tree(fabric.switches.size());
  Flows flows(fabric);
  for (TargetId target : before.broken) {
    read_tree(fabric, tables, target, old);
    flows.follow(old);
    grower.aim_at(fabric.home(target));
    grower.grow(traffic, tree);
    IdVector<SwitchId, bool> arrives(fabric.switches.size());
    arrives[fabric.home(target)] = true;
    const std::span<const SwitchId> order = flows.farthest_first();
    for (auto at = order.rbegin(); at != order.rend(); ++at) {
      if (*at == fabric.home(target) || !arrives[fabric.channels[old[*at]].to]) continue;
      arrives[*at] = true;
      tree[*at] = old[*at];
    }
    write_tree(fabric, tree, target, tables);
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
                               const Traffic& traffic, std::uint64_t seed) {
  const Routing& old = before.routing;
  TurnWeights kept(fabric, plan);
  kept.add_entries(fabric, old.tables, fabric.owner.ids().to_vector(), 4);
  TurnWeights wanted = kept;
  wanted.add_entries(fabric, with_wanted_detours(fabric, before, traffic), before.broken, 1);
  const bool whole = std::count(old.backbone.begin(), old.backbone.end(), no_id<ChannelId>) == fabric.piece_count;
  TurnOrder best;
  double least = std::numeric_limits<double>::infinity();
  for (std::uint64_t attempt = 0; attempt < (whole ? 1 : passes_within(fabric, 1e8, 2, 8)) && least > 0; ++attempt) {
    const Backbone escape = whole ? old.backbone : rejoined(fabric, old.backbone, attempt);
    const TurnGraph graph(fabric, wanted, escape, 0);
    const auto consider = [&](const BufferRanks& ranks) {
      if (const double forbidden = graph.forbidden_weight(ranks); forbidden < least) {
        least = forbidden;
        best = {plan, escape, ranks};
      }
    };
    consider(sort_by_weight(graph));
    if (least > 0)
      consider(anneal(graph, sort_by_weight(TurnGraph(fabric, kept, escape, 0)), 4, 0, Random(seed, attempt)));
  }
  return best;
}

Repair mend_within(const Fabric& fabric, const CarriedOver& before, const LanePlan& plan, std::uint64_t seed) {
  const Routing& old = before.routing;
  Repair result{{old.engine, old.tables, old.sls, map_lanes(fabric, plan), old.backbone, old.remark}};
  ForwardingTables& tables = result.routing.tables;
  Traffic traffic = traffic_of(fabric, tables);
  traffic.charge_for_hops();
  const float peak_before = traffic.peak_strain();
  const std::optional<TurnOrder> kept = kept_order(fabric, old, plan);
  const TurnOrder order = kept ? *kept : order_for_old_routes(fabric, before, plan, traffic, seed);

  RankedGrower grower(fabric, order);
  Tree tree(fabric.switches.size());
  Flows flows(fabric);
  for (TargetId target : kept ? before.broken : fabric.owner.ids().to_vector()) {
    read_tree(fabric, tables, target, tree);
    grower.aim_at(fabric.home(target));
    if (!std::binary_search(before.broken.begin(), before.broken.end(), target) &&
        !grower.needs_mending(tree, fabric.home(target)))
      continue;
    const bool counts =
        fabric.is_host(fabric.owner[target]) && target == fabric.endpoints[fabric.owner[target]].targets.first;
    const auto count = [&](int sign) {
      if (!counts) return;
      flows.follow(tree);
      traffic.add(tree, flows, sign);
    };
    if (const auto resumed = patch(fabric, order, traffic, fabric.home(target), tree)) {
      if (counts) add_resumed(fabric, tree, *resumed, traffic);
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
  const float peak = traffic.peak_strain();
  result.strained = peak > 1.05F * peak_before && peak > 2.5F * static_cast<float>(shortest_paths(fabric).load_bound);
  return result;
}

}  // namespace

std::optional<Repair> repair(const Fabric& fabric, const CarriedOver& before, const EngineOptions& options) {
  const Routing& old = before.routing;
  if (old.backbone.empty() || before.gained_cables) return std::nullopt;
  if (before.broken.empty() && before.lost_cables == 0) return Repair{old};
  const auto by_own_rule = [&] {
    return Repair{splice(fabric, before, find_named(engines(), "engine", old.engine).route(fabric, options))};
  };
  const auto after = lanes_by_turn(fabric, old.lanes);
  if (old.engine == "ecube" && old.ranks.empty()) {
    if (const auto grid = grid_of(fabric, options); grid && has_ordered_routes(fabric, *grid)) return by_own_rule();
  } else if (old.engine == "dla" || old.engine.starts_with("d3r")) {
    const std::optional<Shape> dragonfly = dragonfly_of(fabric, options);
    if (dragonfly && has_direct_routes(fabric, *dragonfly)) return by_own_rule();
    if (dragonfly && !after)
      return mend_within(fabric, before, lanes_after_global_links(fabric, *dragonfly), options.seed);
  }
  if (!after) return std::nullopt;
  return mend_within(fabric, before, plan_lanes(fabric, [&](ChannelId id) { return (*after)[id]; }), options.seed);
}

}  // namespace weft
