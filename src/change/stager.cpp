#include "change/stager.hpp"

#include <algorithm>

#include "change/tree_ways.hpp"
#include "engines/turns/mixed_traffic.hpp"

namespace weft {
namespace {

// A way that takes longer than this is no better than a short loss.
constexpr unsigned most_stages_of_a_leg = 24;

Backbone shared_part(const Fabric& fabric, const Backbone& one, const Backbone& other) {
  Backbone shared(fabric.switches.size(), no_id<ChannelId>);
  for (SwitchId at : other.empty() ? IdRange<SwitchId>{} : one.ids()) {
    const ChannelId up = one[at];
    if (up != no_id<ChannelId> && (other[at] == up || other[fabric.heads[up]] == fabric.channels[up].reverse))
      shared[at] = up;
  }
  return shared;
}

}  // namespace

Routing as_stage(const Fabric& fabric, const Routing& held) {
  Routing stage{held.engine, ForwardingTables(fabric), held.sls, held.lanes, held.backbone};
  for (TargetId target : fabric.owner.ids())
    std::copy_n(held.tables.tree(target).begin(), fabric.switches.size(), stage.tables.tree(target).begin());
  if (stage.sls.class_count > 0) {
    stage.sls.source_class.resize(fabric.endpoints.size());
    stage.sls.target_class.resize(fabric.owner.size());
  }
  if (stage.backbone.empty()) stage.multicast = held.multicast;
  return stage;
}

Stager::Stager(const Fabric& fabric, const Routing& held, const Routing& goal, MoveRules rules)
    : fabric_(&fabric),
      held_(&held),
      goal_(&goal),
      rules_(std::move(rules)),
      vl_span_(std::max(held.lanes.vl_span(), goal.lanes.vl_span())) {}

GrowingGraph Stager::mixed(const Routing& before, const Routing& next, Uses uses) const {
  return {*fabric_, expected_dependencies(*fabric_, before, next, uses, vl_span_), vl_span_};
}

// Null if they have a cycle.
const Dependencies* Stager::goals_dependencies(Uses uses) {
  for (const auto& [asked, graph] : of_goal_) {
    if (asked == uses) return graph.get();
  }
  GrowingGraph graph = mixed(*goal_, *goal_, uses);
  return of_goal_
      .emplace_back(
          uses, graph.is_acyclic() ? std::make_shared<const Dependencies>(std::move(graph.dependencies())) : nullptr)
      .second.get();
}

// An early move that does not go with the goal's dependencies would hold up the second stage.
void Stager::reserve_for_goal(GrowingGraph& graph) {
  const Dependencies* wanted = graph.is_acyclic() ? goals_dependencies(rules_.uses) : nullptr;
  for (std::uint32_t held = 0; wanted != nullptr && held < wanted->buffer_count(); ++held) {
    wanted->each_wanted(
        held, [&](std::uint32_t onward) { graph.settle(graph.try_add(wanted->buffer(held), wanted->buffer(onward))); });
  }
}

// Covers as much more as is free of loops both now and at the goal, and returns today's dependencies for all of it.
GrowingGraph Stager::widen_uses(const Routing& next) {
  std::optional<GrowingGraph> graph;
  const auto try_uses = [&](Uses wider) {
    if (wider == rules_.uses || goals_dependencies(wider) == nullptr) return;
    GrowingGraph trial = mixed(now(), next, wider);
    if (!trial.is_acyclic()) return;
    rules_.uses = wider;
    graph = std::move(trial);
  };
  // The usual answers first, since each try walks all routes.
  try_uses(every_use);
  try_uses({.switches = true, .replies = true, .sl0 = rules_.uses.sl0, .multicast = true});
  for (bool Uses::*use : {&Uses::multicast, &Uses::switches, &Uses::replies, &Uses::sl0}) {
    Uses wider = rules_.uses;
    wider.*use = true;
    try_uses(wider);
  }
  return graph ? std::move(*graph) : mixed(now(), next, rules_.uses);
}

bool Stager::has_lanes_of_goal(const Routing& routing) const {
  return routing.sls == goal_->sls && same_lanes(*fabric_, routing.lanes, goal_->lanes);
}

bool Stager::has_goals_lanes() const { return has_lanes_of_goal(now()); }

bool Stager::has_trees_of_goal(const Routing& routing) const {
  return routing.backbone == goal_->backbone && routing.multicast == goal_->multicast;
}

void Stager::switch_lanes(Routing& next, GrowingGraph& graph) const {
  const auto try_change = [&](auto& part, auto wanted) {
    std::swap(part, wanted);
    GrowingGraph trial = mixed(now(), next, rules_.uses);
    if (!trial.is_acyclic() && (graph.is_acyclic() || !GrowingGraph(graph).try_add_all(trial.dependencies())))
      return std::swap(part, wanted);
    graph = std::move(trial);
  };
  // Open connections keep their SL, so the SLs wait for lanes that are safe under any, if the goal has such.
  if (next.sls != goal_->sls && (!lanes_by_turn(*fabric_, goal_->lanes) || lanes_by_turn(*fabric_, now().lanes)))
    try_change(next.sls, goal_->sls);
  if (!same_lanes(*fabric_, next.lanes, goal_->lanes)) try_change(next.lanes, goal_->lanes);
}

void Stager::change_trees(Routing& next, GrowingGraph& graph, bool must_make_way) const {
  if (has_trees_of_goal(next)) return;
  const Routing trees{.lanes = next.lanes, .backbone = goal_->backbone, .multicast = goal_->multicast};
  // Trees that are unknown can be proven with nothing, so they come last.
  if (goal_->has_trees() ? rules_.uses.multicast && try_multicast_of(*fabric_, now(), trees, graph)
                         : next.tables == goal_->tables && has_lanes_of_goal(next)) {
    next.backbone = goal_->backbone;
    next.multicast = goal_->multicast;
  } else if (must_make_way || !rules_.uses.multicast || !next.has_trees()) {
    next.backbone = shared_part(*fabric_, next.backbone, goal_->backbone);
    next.multicast.reset();
  }
}

bool Stager::add_stage(const ForwardingTables& tables, MayChange may_change) {
  if (stages_.size() >= most_stages_) return false;
  const Routing start = as_stage(*fabric_, now());
  Routing next = start;
  GrowingGraph graph = widen_uses(next);
  if (may_change >= MayChange::everything) switch_lanes(next, graph);
  if (stages_.empty() && &tables == &goal_->tables) reserve_for_goal(graph);
  has_bridged_ = move_entries(*fabric_, now(), tables, rules_, graph, next) || has_bridged_;
  if (rules_.sidesteps) sidestep_entries(*fabric_, now(), tables, rules_, graph, next);
  rules_.bridges = true;
  const bool cables_come_up = !std::exchange(rules_.inactive, {}).empty();
  // Time alone may help after the first stage: cables come up, and stale LIDs are cleared.
  const bool moved = next.tables != start.tables || next.sls != start.sls ||
                     !same_lanes(*fabric_, next.lanes, start.lanes) ||
                     (stages_.empty() && (cables_come_up || held_->tables.targets().size() > fabric_->owner.size()));
  if (may_change == MayChange::entries_without_multicast) {
    next.backbone = shared_part(*fabric_, {}, {});
    next.multicast.reset();
  }
  if (may_change >= MayChange::everything)
    change_trees(next, graph, rules_.sheds || !moved || next.tables == goal_->tables);
  const bool is_goal = next.tables == goal_->tables && has_lanes_of_goal(next) && has_trees_of_goal(next);
  if (!is_goal && !moved && next.backbone == start.backbone && next.multicast == start.multicast) return false;
  if (is_goal) next = *goal_;
  stages_.push_back({std::move(next), rules_.uses});
  return true;
}

Stage Stager::restoring(const IdVector<SwitchId, bool>& frozen) {
  Routing next = as_stage(*fabric_, *goal_);
  GrowingGraph graph = widen_uses(next);
  restore_entries(*fabric_, *held_, frozen, rules_.uses, graph, next);
  if (rules_.uses.multicast && !next.backbone.empty()) {
    // It only grows, so it covers the one that was sent.
    const Routing trees{.lanes = next.lanes, .backbone = spanning_tree(*fabric_, next.backbone)};
    if (try_multicast_of(*fabric_, *held_, trees, graph)) next.backbone = trees.backbone;
  }
  return {std::move(next), rules_.uses};
}

bool Stager::reach(const ForwardingTables& tables, MayChange may_change) {
  for (unsigned count = 0; now().tables != tables; ++count) {
    if (count < most_stages_of_a_leg && add_stage(tables, may_change)) continue;
    if (may_change != MayChange::everything_and_drop || count > 2 * most_stages_of_a_leg) return false;
    Routing next = as_stage(*fabric_, now());
    for (TargetId target : fabric_->owner.ids()) {
      for (SwitchId at : fabric_->switches.ids()) {
        if (next.tables.port(at, target) != tables.port(at, target)) next.tables.set(at, target, no_route);
      }
    }
    if (next.tables == now().tables) return false;
    stages_.push_back({std::move(next), rules_.uses});
    count = 0;
  }
  return true;
}

bool Stager::approach(const ForwardingTables& tables, unsigned stages) {
  const std::size_t before = stages_.size();
  while (stages_.size() < before + stages && now().tables != tables &&
         add_stage(tables, MayChange::entries_without_multicast)) {
  }
  return stages_.size() > before;
}

bool Stager::finish(MayChange may_change, std::size_t most_stages) {
  most_stages_ = most_stages;
  if (!reach(goal_->tables, may_change)) return false;
  while (stages_.empty() || !has_goals_lanes() || !has_trees_of_goal(now())) {
    if (!add_stage(goal_->tables, may_change)) return false;
  }
  return true;
}

}  // namespace weft
