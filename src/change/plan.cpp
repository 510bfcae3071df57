// Finds a way from one routing to another.
//
// Most changes go straight to the goal. Between unrelated routings the entries that are left can block each other, and
// lanes may be unable to change. The way then leads over a spanning tree: routes along one close no cycle on any lanes,
// nor with the routing whose backbone it is. A tree is slow for traffic, so at first only the destinations that are
// stuck go there. From one tree to another it may take several more. The last resort clears the stuck entries for one
// stage.

#include <fmt/core.h>

#include <algorithm>

#include "change/change.hpp"
#include "change/stager.hpp"

namespace weft {
namespace {

using enum Stager::MayChange;

// With as much of `part` as there is.
Backbone spanning_tree(const Fabric& fabric, const Backbone& part) {
  return grow_tree(fabric, promising_roots(fabric, Random(1)), 0, [&](ChannelId id) {
    const Channel& down = fabric.channels[id];
    if (!part.empty() && (part[down.to] == down.reverse || part[down.from] == id)) return 0U;
    return fabric.switches[down.from].hosts.empty() ? 1U : 2U;
  });
}

ForwardingTables routes_along(const Fabric& fabric, const Backbone& tree) {
  ForwardingTables tables(fabric);
  for (TargetId target : fabric.owner.ids()) {
    const Endpoint& owner = fabric.endpoints[fabric.owner[target]];
    for (SwitchId at : fabric.switches.ids()) {
      if (tree[at] != no_id<ChannelId> && fabric.switches[at].piece == fabric.switches[owner.at].piece)
        tables.set(at, target, fabric.exit_ports[tree[at]]);
    }
    tables.set(owner.at, target, owner.switch_port);
    for (ChannelId up = tree[owner.at]; up != no_id<ChannelId>; up = tree[fabric.heads[up]])
      tables.set(fabric.heads[up], target, fabric.channels[up].to_port);
  }
  return tables;
}

// This walks all routes, so it is asked only once something speaks against the goal.
void require_no_loop(const Fabric& fabric, const Routing& goal) {
  if (!check(fabric, goal).loops.granted.empty())
    throw Refusal("the new routing has a credit loop, so no way to it is safe");
}

class Planner {
 public:
  Planner(const Fabric& fabric, const Routing& held, const Routing& goal, const std::vector<ChannelId>& inactive)
      : fabric_(fabric),
        held_(held),
        goal_(goal),
        inactive_(inactive),
        start_(fabric, held, goal, {.inactive = inactive}) {
    require_fit(fabric, held, true);
    require_fit(fabric, goal, false);
    for (const Routing* each : {&held, &goal}) {
      const std::vector<std::string> unknowns = each->provenance.knowledge.texts(Certainty::unknown);
      if (!unknowns.empty()) throw Refusal("no stages can be proven, since " + unknowns.front());
    }
  }

  // Returns whether the stager has arrived.
  std::pair<Stager, bool> go_directly() const {
    Stager direct = start_;
    const bool arrives = direct.finish(everything);
    // A lost entry that has taken another way has to move again, and can stand in the way of others until then.
    if (direct.has_bridged() && (!arrives || direct.stages().size() > 2)) {
      Stager plain(fabric_, held_, goal_, {.inactive = inactive_, .bridges = false});
      if (plain.finish(everything) &&
          (!arrives || plain.stages().size() == 2 || (!is_whole_in_two(direct) && is_whole_in_two(plain))))
        return {std::move(plain), true};
    }
    return {std::move(direct), arrives};
  }

  std::vector<Stage> run() {
    auto [direct, arrives] = go_directly();
    if (arrives) return std::move(direct.stages());
    require_no_loop(fabric_, goal_);
    const Backbone new_tree = spanning_tree(fabric_, goal_.backbone);
    on_new_tree_ = routes_along(fabric_, new_tree);
    if (Stager on_mesh = start_; leave_the_rings(on_mesh)) {
      start_ = direct = on_mesh;
      if (direct.finish(everything)) return std::move(direct.stages());
    }
    if (Stager onward = direct; over_new_tree(onward)) return std::move(onward.stages());
    const Backbone old_tree = spanning_tree(fabric_, held_.backbone);
    if (Stager on_old = start_; on_old.reach(routes_along(fabric_, old_tree), entries)) {
      if (Stager onward = on_old; onward.finish(everything) || over_new_tree(onward)) return std::move(onward.stages());
      if (regraft(on_old, old_tree, new_tree) && on_old.finish(everything)) return std::move(on_old.stages());
    }
    if ((direct.has_goals_lanes() || direct.reach(on_new_tree_, everything_and_drop)) &&
        direct.finish(everything_and_drop))
      return std::move(direct.stages());
    throw Refusal("no way to the new routing was found that is free of credit loops");
  }

 private:
  // Lanes that follow the SL round a torus cannot change while routes need them.
  bool leave_the_rings(Stager& stager) const {
    if (lanes_by_turn(fabric_, held_.lanes)) return false;
    const std::vector<ForwardingTables> way = way_to_a_mesh(fabric_);
    return !way.empty() &&
           std::ranges::all_of(way, [&](const ForwardingTables& tables) { return stager.reach(tables, entries); });
  }

  // Whether later stages only move routes that work.
  bool is_whole_in_two(Stager& stager) const {
    const Routing& second = stager.stages().at(std::min<std::size_t>(1, stager.stages().size() - 1)).routing;
    for (TargetId target : fabric_.owner.ids()) {
      const std::span<const Port> ports = second.tables.tree(target);
      const std::span<const Port> wanted = goal_.tables.tree(target);
      if (std::count(ports.begin(), ports.end(), no_route) > std::count(wanted.begin(), wanted.end(), no_route))
        return false;
    }
    return second.backbone == goal_.backbone;
  }

  // Turns one tree into the other, which has the same roots, from the top down. One switch can always take a new
  // parent; this gives it to as many at once as turn out to fit.
  bool regraft(Stager& stager, Backbone tree, const Backbone& wanted) const {
    constexpr std::size_t most_stages = 48;
    std::vector<SwitchId> top_down;
    for (SwitchId at : fabric_.switches.ids()) {
      if (wanted[at] == no_id<ChannelId>) top_down.push_back(at);
    }
    for (std::size_t i = 0; i < top_down.size(); ++i) {
      for (ChannelId down : fabric_.leaving(top_down[i])) {
        if (wanted[fabric_.heads[down]] == fabric_.channels[down].reverse) top_down.push_back(fabric_.heads[down]);
      }
    }
    std::erase_if(top_down, [&](SwitchId at) { return tree[at] == wanted[at]; });
    std::span<const SwitchId> left = top_down;
    for (std::size_t count = left.size() / 2 + 1; !left.empty();) {
      count = std::min(count, left.size());
      if (count == 0 || stager.stages().size() > most_stages) return false;
      Backbone next = tree;
      for (SwitchId at : left.first(count)) next[at] = wanted[at];
      Stager trial = stager;
      if (!trial.reach(routes_along(fabric_, next), entries_without_multicast)) {
        count /= 2;
        continue;
      }
      stager = std::move(trial);
      tree = std::move(next);
      left = left.subspan(count);
      count *= 2;
    }
    return true;
  }

  bool over_new_tree(Stager& stager) const {
    if (stager.has_goals_lanes()) {
      ForwardingTables some = goal_.tables;
      for (TargetId target : fabric_.owner.ids()) {
        if (!some.has_tree_of(stager.now().tables, target))
          std::ranges::copy(on_new_tree_.tree(target), some.tree(target).begin());
      }
      stager.reach(some, everything);
      if (stager.finish(everything)) return true;
    }
    stager.reach(on_new_tree_, everything);
    return stager.finish(everything);
  }

  const Fabric& fabric_;
  const Routing& held_;
  const Routing& goal_;
  const std::vector<ChannelId>& inactive_;
  Stager start_;
  ForwardingTables on_new_tree_;
};

}  // namespace

DirectWay direct_way(const Fabric& fabric, const Routing& held, const Routing& goal,
                     const std::vector<ChannelId>& inactive) {
  auto [stager, arrives] = Planner(fabric, held, goal, inactive).go_directly();
  return {std::move(stager.stages()), arrives};
}

Update plan_update(const Fabric& fabric, const Routing& held, const Routing& goal,
                   const std::vector<ChannelId>& inactive) {
  return checked_update(fabric, held, goal, Planner(fabric, held, goal, inactive).run());
}

Update checked_update(const Fabric& fabric, const Routing& held, const Routing& goal, std::vector<Stage> stages) {
  stages.back().routing = goal;
  for (std::size_t i = 0; i + 1 < stages.size(); ++i) {
    Routing& stage = stages[i].routing;
    stage.engine = goal.engine;
    stage.remark = fmt::format("this is stage {} of {} of an update, and not a routing to keep", i + 1, stages.size());
    stage.provenance.knowledge = goal.provenance.knowledge;
    stage.provenance.knowledge.add(held.provenance.knowledge);
  }
  Update update = prove_update(fabric, held, std::move(stages));
  if (!update.verdict.steps().back().loop.empty()) require_no_loop(fabric, goal);
  return update;
}

}  // namespace weft
