// Finds a way from one routing to another.
//
// Most changes go straight to the goal. Where multicast and the routes of switches stand in the hosts' way, as when a
// tree loses a spine, they are cleared for a stage or two. Between unrelated routings the hosts' own entries can block
// each other, and lanes may be unable to change. The way then leads over spanning trees: routes along one close no
// cycle on any lanes, nor with the routing whose backbone it is. They need not all arrive on one tree before they head
// for the next. The last resort clears the stuck entries for one stage.

#include <fmt/core.h>

#include <algorithm>

#include "change/change.hpp"
#include "change/stager.hpp"
#include "change/tree_ways.hpp"
#include "engines/budget.hpp"

namespace weft {
namespace {

using enum Stager::MayChange;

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
    if (arrives && direct.stages().size() <= 2) return {std::move(direct), true};
    Stager shedding(fabric_, held_, goal_, {.inactive = inactive_, .sheds = true, .sidesteps = true});
    if (shedding.finish(everything) && (!arrives || harm_of(shedding) < harm_of(direct)))
      return {std::move(shedding), true};
    return {std::move(direct), arrives};
  }

  std::vector<Stage> run() {
    auto [direct, arrives] = go_directly();
    if (arrives) return std::move(direct.stages());
    require_no_loop(fabric_, goal_);
    if (Stager on_mesh = start_; leave_the_rings(on_mesh)) {
      start_ = direct = on_mesh;
      if (direct.finish(everything)) return std::move(direct.stages());
    }
    const Backbone new_tree = tree_that_suits(fabric_, goal_);
    if (std::optional<Stager> best = over_trees(ways_between(fabric_, tree_that_suits(fabric_, held_), new_tree)))
      return std::move(best->stages());
    if ((direct.has_goals_lanes() || direct.reach(routes_along(fabric_, new_tree), everything_and_drop)) &&
        direct.finish(everything_and_drop))
      return std::move(direct.stages());
    throw Refusal("no way to the new routing was found that is free of credit loops");
  }

 private:
  // A stage with multicast cut counts half as much again.
  std::size_t harm_of(Stager& stager) const {
    std::size_t harm = 0;
    for (const Stage& stage : stager.stages()) harm += cuts_multicast(fabric_, stage.routing) ? 3U : 2U;
    return harm;
  }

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

  // Which way is quick is hard to foresee, so it tries many.
  std::optional<Stager> over_trees(const std::vector<TreeWay>& ways) const {
    constexpr std::size_t quick_enough = 7;
    constexpr std::size_t hurried_stages = 28;
    constexpr unsigned patience = 24;
    constexpr std::size_t patient_ways = 6;
    std::optional<Stager> best;
    const auto to_beat = [&](std::size_t otherwise) { return best ? best->stages().size() : otherwise; };
    const unsigned tries = Budget(fabric_).passes(steps::restarting, 4, 48);
    for (unsigned n = 0; n < tries && to_beat(SIZE_MAX) > quick_enough; ++n) {
      const TreeWay& way = ways[n / 4 % ways.size()];
      const std::size_t skipped = std::min<std::size_t>(way.size() - 1, (n + n / 4) % 4 == 0 ? 1 : 0);
      follow(std::span(way).subspan(skipped), 1 + n % 2, n % 4 < 2, to_beat(hurried_stages), best);
    }
    for (const auto& [sidesteps, most_ways] : {std::pair(false, patient_ways), {true, 2 * patient_ways}}) {
      for (std::size_t n = 0; n < std::min(ways.size(), most_ways) && !best; ++n)
        follow(ways[n], patience, sidesteps, SIZE_MAX, best);
    }
    return best;
  }

  // Heads for each tree's routes in turn, for at most `dwell` stages, and leaves the last for the goal as soon as it
  // can.
  void follow(std::span<const Backbone> way, unsigned dwell, bool sidesteps, std::size_t to_beat,
              std::optional<Stager>& best) const {
    constexpr unsigned longest_stay = 24;
    Stager stager = start_;
    stager.set_sidesteps(sidesteps);
    for (const Backbone& tree : way.first(way.size() - 1)) stager.approach(routes_along(fabric_, tree), dwell);
    const ForwardingTables last = routes_along(fabric_, way.back());
    for (unsigned stay = 0; stay < longest_stay && stager.stages().size() + 2 < to_beat; ++stay) {
      const bool has_moved = stager.approach(last, 1);
      if (!has_moved && stay > 0) return;
      if (Stager onward = stager; onward.finish(everything, to_beat - 1)) {
        to_beat = onward.stages().size();
        best = std::move(onward);
      }
    }
  }

  const Fabric& fabric_;
  const Routing& held_;
  const Routing& goal_;
  const std::vector<ChannelId>& inactive_;
  Stager start_;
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
