// Where a plan starts when the switches hold tables that this subnet manager did not finish sending.
//
// Their forwarding tables can be read back quickly, and their lanes and multicast trees cannot. So the first stage
// sends the same entries again, with no multicast between switches and with lanes under which they have no loop.

#include <fmt/core.h>

#include "control/rollout.hpp"
#include "engines/algorithms/algorithms.hpp"
#include "routing/carry_over.hpp"

namespace weft::control {
namespace {

// On the switches that are still there. An entry that could not be read differs.
Change compare_with_switches(const Subnet& subnet, const Fabric& fabric, const ForwardingTables& tables) {
  const std::vector<TargetId> by_lid = targets_by_lid(fabric);
  std::size_t lids = 0;
  for (TargetId target : fabric.owner.ids()) lids = std::max<std::size_t>(lids, fabric.lid(target) + 1U);
  Change change;
  for (SwitchId at : fabric.switches.ids()) {
    const auto found = subnet.tables.find(fabric.node(at).guid);
    if (found == subnet.tables.end()) continue;
    const std::vector<Port>& ports = found->second.by_lid;
    const std::uint64_t before = change.entries_changed;
    for (std::size_t lid = 1; lid < std::max(lids, ports.size()); ++lid) {
      const Port held = lid < ports.size() ? ports[lid] : no_route;
      const Port wanted = by_lid[lid] == no_id<TargetId> ? no_route : tables.port(at, by_lid[lid]);
      change.entries += held != no_route || wanted != no_route ? 1U : 0U;
      change.entries_changed += held != wanted ? 1U : 0U;
    }
    change.switches_changed += change.entries_changed > before ? 1U : 0U;
  }
  return change;
}

// Nothing if a switch has not answered.
std::optional<ForwardingTables> tables_in_switches(const Subnet& subnet) {
  constexpr std::size_t lids_per_block = 64;
  const Fabric& fabric = subnet.fabric;
  ForwardingTables tables(fabric);
  for (SwitchId at : fabric.switches.ids()) {
    const std::span<const Port> ports = subnet.tables.at(fabric.node(at).guid).by_lid;
    for (TargetId target : ports.empty() ? IdRange<TargetId>{} : fabric.owner.ids()) {
      const Lid lid = fabric.lid(target);
      if (lid >= ports.size()) continue;
      const std::span<const Port> block = ports.subspan(lid / lids_per_block * lids_per_block);
      const bool is_zeros =
          ports[lid] == 0 && std::ranges::max(block.first(std::min(block.size(), lids_per_block))) == 0;
      // The last block may have only the switch's own LID.
      if (is_zeros && fabric.owner[target] != fabric.switches[at].self) return std::nullopt;
      tables.set(at, target, ports[lid]);
    }
  }
  return tables;
}

// Tables that loop on one lane, with the lanes and SLs of the engine that would have made them: the one in a state that
// has only SLs, or without a state ecube, which was the default on a torus. Nothing if they then still have a loop, or
// the switches' lanes for first hops are others.
std::optional<Routing> with_lanes_of_own_engine(const Subnet& subnet, ForwardingTables tables,

                                                const std::optional<SavedRouting>& state) try {
  const Fabric& fabric = subnet.fabric;
  IdVector<ChannelId, SlToVl> first_hops;
  for (const Channel& each : fabric.channels)
    first_hops.add(subnet.tables.at(fabric.node(each.from).guid).first_hops.at(each.from_port));
  const auto ignores_sls = [](SlToVl table) { return table == SlToVl::all_on(table[0]); };
  if (std::ranges::all_of(first_hops, ignores_sls) || safe_on_one_lane(fabric, tables)) return std::nullopt;
  if (!state) {
    const std::optional<Shape> grid = recognise_grid(fabric);
    if (!grid || !has_ordered_routes(fabric, *grid)) return std::nullopt;
  }
  const std::string engine = state ? state->routing.engine : "ecube";
  Routing guess = route_and_check(fabric, {.engine = engine}).routing;
  guess.tables = std::move(tables);
  if (state) guess.sls = carry_over(state->fabric, state->routing, fabric).routing.sls;
  for (ChannelId id : first_hops.ids()) {
    if (first_hops[id] != guess.lanes.at_turn(fabric.channels[id].from, 0, fabric.exit_ports[id])) return std::nullopt;
  }
  return check(fabric, guess).deadlock_free() ? std::optional(std::move(guess)) : std::nullopt;
} catch (const Refusal&) {
  return std::nullopt;
}

struct Foothold {
  Routing routing;
  std::string basis;  // why it has these lanes
};

// Nothing if no lanes are known that could serve.
std::optional<Foothold> find_foothold(const Fabric& fabric, const Routing& goal, ForwardingTables tables,
                                      const Clues& clues) {
  const auto& [saved, adopted] = clues;
  Routing held{goal.engine, std::move(tables), goal.sls};
  const auto has_no_loop = [&] { return check(fabric, held).deadlock_free(); };
  const auto take_lanes = [&](const Routing& from) {
    held.sls = from.sls;
    held.lanes = from.lanes;
  };
  const auto found = [&](const char* basis, const char* assumption = nullptr) {
    held.backbone.assign(fabric.switches.size(), no_id<ChannelId>);
    if (assumption != nullptr) held.provenance.knowledge.assume(Part::lanes, assumption);
    return Foothold{std::move(held), basis};
  };
  if (has_no_loop()) return found("which have no loop on any lanes");
  if (adopted) {
    const Routing old = carry_over(adopted->fabric, adopted->routing, fabric).routing;
    take_lanes(old);
    if (old.tables == held.tables) return found("on the adopted routing's lanes and SLs");
  }
  if (saved) {
    take_lanes(carry_over(saved->fabric, saved->routing, fabric).routing);
    if (has_no_loop())
      return found("ASSUMING their lanes", "the switches have the lanes and SLs that Weft last gave them");
  }
  take_lanes(goal);
  if (has_no_loop()) return found("ASSUMING their lanes", "the switches have the lanes and SLs of the new routing");
  return std::nullopt;
}

}  // namespace

bool switches_are_blank(const Subnet& subnet) {
  return std::ranges::all_of(subnet.tables, [](const auto& each) {
    return std::ranges::all_of(each.second.by_lid, [](Port port) { return port == no_route; });
  });
}

Clues take_over(State& state, Subnet& subnet, Log& log) {
  const Rollout last = std::exchange(state.rollout, {});
  bool was_under_way = !last.ahead.empty();
  Clues clues;
  std::optional<SavedRouting>& known = clues.last_known;
  if (last.sent) known = {last.sent->stage.fabric(), last.sent->stage.routing()};
  if (subnet.saved_goal) {
    state.goal = {.fabric = subnet.saved_goal->fabric, .checked = {subnet.saved_goal->routing, {}}, .is_saved = true};
    was_under_way = subnet.saved_stage.has_value();
    known = std::move(was_under_way ? subnet.saved_stage : subnet.saved_goal);
  }
  const auto is_held = [&](const SavedRouting& saved) {
    return !saved.routing.tables.empty() &&
           compare_with_switches(subnet, saved.fabric, saved.routing.tables).entries_changed == 0;
  };
  // A state is proven afresh like any other file.
  const auto resume = [&] { state.rollout = {Rollout::Ahead{prove(known->fabric, known->routing), 0}, {}, 1}; };
  if (known && !was_under_way && is_held(*known) && log.guard(resume)) return {};
  if (subnet.adopted && log.guard([&] { clues.adopted = subnet.adopted(); }) &&
      (!state.goal || is_held(*clues.adopted))) {
    // Open connections have its SLs.
    state.goal = {clues.adopted->fabric, {clues.adopted->routing, {}}};
  } else if ((!known || known->routing.tables.empty()) && !switches_are_blank(subnet)) {
    std::optional<ForwardingTables> tables = tables_in_switches(subnet);
    if (std::optional<Routing> guess =
            tables ? with_lanes_of_own_engine(subnet, std::move(*tables), known) : std::nullopt) {
      state.goal = {subnet.fabric, {*guess, {}}};
      known = {subnet.fabric, std::move(*guess)};
    }
  }
  return clues;
}

std::string plan_from_switches(State& state, const Subnet& subnet, const Routing& goal, const Clues& clues, Log& log) {
  const Fabric& fabric = subnet.fabric;
  Rollout& rollout = state.rollout;
  std::optional<ForwardingTables> tables = tables_in_switches(subnet);
  if (tables == ForwardingTables(fabric)) {
    rollout = {{}, {{prove(fabric, goal), 0}}, 1, true};
    return "the switches hold no routing yet";
  }
  const Change change = compare_with_switches(subnet, fabric, goal.tables);
  const std::string counts = fmt::format(
      "{} of {} entries change, on {}. The switches hold tables that are not a finished routing of the plugin's state",
      grouped(change.entries_changed), grouped(change.entries), counted(change.switches_changed, "switch", "switches"));
  Knowledge knowledge = state.pace.pause.knowledge;
  if (!state.goal && tables != goal.tables && !lanes_by_turn(fabric, goal.lanes)) {
    log.warn(
        fmt::format("SLs CHANGE to those of {}, and the old ones are unknown. Open connections keep "
                    "theirs, and can then deadlock the fabric: restart the jobs that use them",
                    goal.engine));
    knowledge.assume(Part::connections, "no connection stays open on its old SL");
  }
  // With the goal's entries and no other lanes in sight, stages could only interrupt multicast.
  const std::optional<Foothold> foothold = !tables || (*tables == goal.tables && !clues.last_known && !clues.adopted)
                                               ? std::nullopt
                                               : find_foothold(fabric, goal, std::move(*tables), clues);
  if (!foothold) {
    rollout = {{}, {{prove(fabric, goal), 0}}, 1, false};
    return counts + ", so their SLs, lanes and multicast trees are unknown and the transition is unchecked";
  }
  const Routing& held = foothold->routing;
  const Proven<Stage> first = prove_update(fabric, held, {{held, Uses{}}}).stages.front();
  const std::string rest = follow(plan_update(fabric, held, goal), knowledge, rollout);
  rollout.ahead.push_front({first, check(fabric, held).reach.lost_pairs});
  ++rollout.stages;
  return fmt::format("{}. The first stage takes over those tables, {}, and cuts multicast. The rest follows {}", counts,
                     foothold->basis, rest);
}

}  // namespace weft::control
