// Where a plan starts when the switches hold tables that this subnet manager did not finish sending.
//
// Their forwarding tables and lanes are read back. Their multicast trees are not, so the first stage sends the same
// entries and lanes again with no multicast between switches. Only the SLs in use cannot be read from any switch.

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
    const std::vector<Port>& ports = found->second;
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

class SwitchReader {
 public:
  explicit SwitchReader(const Subnet& subnet)
      : subnet_(subnet), fabric_(subnet.fabric), is_down_(fabric_.channels.size()) {
    for (ChannelId id : subnet.inactive) is_down_[id] = true;
  }

  const LanesRead& lanes() {
    if (!lanes_) lanes_ = subnet_.read_lanes(fabric_);
    return *lanes_;
  }

  void fill(Clues& clues) {
    Routing& held = clues.held;
    held.tables = ForwardingTables(fabric_);
    for (SwitchId at : fabric_.switches.ids()) {
      if (!read_table(at, held.tables)) clues.silent.insert(fabric_.node(at).guid);
    }
    drop_idle(clues.silent);
    // Where Weft sets lanes it must first send those that are held: multicast may be free of loops only on them.
    if (clues.silent.empty() && !subnet_.why_one_lane.empty() && safe_on_one_lane(fabric_, held.tables)) return;
    // Another engine's routes between switches often loop. Lanes that no turn changes do nothing against that.
    if (clues.silent.empty() && lanes().silent.empty() && no_turn_matters(lanes().lanes) &&
        check(fabric_, held).deadlock_free())
      return;
    held.lanes = lanes().lanes;
    clues.silent.insert(lanes().silent.begin(), lanes().silent.end());
    drop_idle(clues.silent);
  }

 private:
  // Entries into cables that are down are left out, since nothing was proven with them. Returns whether all was there.
  bool read_table(SwitchId at, ForwardingTables& tables) const {
    constexpr std::size_t lids_per_block = 64;
    const std::span<const Port> ports = subnet_.tables.at(fabric_.node(at).guid);
    bool is_whole = true;
    for (TargetId target : fabric_.owner.ids()) {
      const Lid lid = fabric_.lid(target);
      if (lid >= ports.size()) continue;
      const std::span<const Port> block = ports.subspan(lid / lids_per_block * lids_per_block);
      const bool is_zeros =
          ports[lid] == 0 && std::ranges::max(block.first(std::min(block.size(), lids_per_block))) == 0;
      const ChannelId out = fabric_.channel_at(at, ports[lid]);
      // The last block may have only the switch's own LID.
      if (is_zeros && fabric_.owner[target] != fabric_.switches[at].self) {
        is_whole = false;
      } else if (out == no_id<ChannelId> || !is_down_[out]) {
        tables.set(at, target, ports[lid]);
      }
    }
    return is_whole;
  }

  // What a switch holds does not matter while all its cables are down.
  void drop_idle(std::set<Guid>& silent) const {
    std::erase_if(silent, [&](Guid guid) {
      return std::ranges::all_of(fabric_.leaving(find_switch(fabric_, guid)).to_vector(),
                                 [&](ChannelId id) { return is_down_[id]; });
    });
  }

  bool no_turn_matters(const LaneMaps& lanes) const {
    std::set<std::uint64_t> tables;
    for (SwitchId at : fabric_.switches.ids())
      each_turn(fabric_, at,
                [&](Port in, const Channel& out) { tables.insert(lanes.at_turn(at, in, out.from_port).nibbles); });
    return tables.size() <= 1;
  }

  const Subnet& subnet_;
  const Fabric& fabric_;
  IdVector<ChannelId, bool> is_down_;
  std::optional<LanesRead> lanes_;
};

// Lanes that follow the SL, with the SLs of the engine that would have made them: the one in a state that has only SLs,
// or without a state ecube, which was the default on a torus. Nothing if they then have a loop, or the first hops'
// lanes are not that engine's.
std::optional<Routing> with_sls_of_own_engine(const Fabric& fabric, const Routing& held,
                                              const std::optional<SavedRouting>& state) try {
  if (lanes_by_turn(fabric, held.lanes)) return std::nullopt;
  if (!state) {
    const std::optional<Shape> grid = recognise_grid(fabric);
    if (!grid || (!has_ordered_routes(fabric, *grid) && grid->missing_switches != 1)) return std::nullopt;
  }
  Routing guess = route_and_check(fabric, {.engine = state ? state->routing.engine : "ecube"}).routing;
  for (const Channel& each : fabric.channels) {
    if (held.lanes.at_turn(each.from, 0, each.from_port) != guess.lanes.at_turn(each.from, 0, each.from_port))
      return std::nullopt;
  }
  std::tie(guess.tables, guess.lanes) = std::pair(held.tables, held.lanes);
  if (state) guess.sls = carry_over(state->fabric, state->routing, fabric).routing.sls;
  return check(fabric, guess).deadlock_free() ? std::optional(std::move(guess)) : std::nullopt;
} catch (const Refusal&) {
  return std::nullopt;
}

// Where the lanes follow the SL, this takes the first SLs on record under which there is no loop.
void choose_sls(const Fabric& fabric, const PathSls& wanted, const Clues& clues, Routing& held) {
  held.sls = wanted;
  if (lanes_by_turn(fabric, held.lanes)) return;
  const auto assume = [&](const char* text) { held.provenance.knowledge.assume(Part::lanes, text); };
  if (clues.adopted) {
    const Routing old = carry_over(clues.adopted->fabric, clues.adopted->routing, fabric).routing;
    held.sls = old.sls;
    if (old.tables == held.tables) return;
    if (check(fabric, held).deadlock_free()) return assume("open connections have the adopted routing's SLs");
  }
  if (clues.last_known) {
    held.sls = carry_over(clues.last_known->fabric, clues.last_known->routing, fabric).routing.sls;
    if (check(fabric, held).deadlock_free()) return assume("open connections have the SLs that Weft last granted");
  }
  held.sls = wanted;
  if (check(fabric, held).deadlock_free()) return assume("open connections have the SLs of the new routing");
  held.sls = {};
  assume("open connections are on SL 0, as those of UCX and NCCL are");
}

}  // namespace

Clues take_over(State& state, Subnet& subnet, Log& log) {
  const Rollout last = std::exchange(state.rollout, {});
  state.doubts = {};
  bool was_under_way = !last.is_at_goal();
  Clues clues;
  std::optional<SavedRouting>& known = clues.last_known;
  if (last.sent) known = {last.sent->stage.fabric(), last.sent->stage.routing()};
  if (subnet.saved_goal) {
    state.goal = {.fabric = subnet.saved_goal->fabric, .checked = {subnet.saved_goal->routing, {}}, .is_saved = true};
    was_under_way = subnet.saved_stage.has_value();
    known = std::move(was_under_way ? subnet.saved_stage : subnet.saved_goal);
  }
  SwitchReader reader(subnet);
  const auto has_entries_of = [&](const SavedRouting& saved) {
    return !saved.routing.tables.empty() &&
           compare_with_switches(subnet, saved.fabric, saved.routing.tables).entries_changed == 0;
  };
  const auto has_lanes_of = [&](const SavedRouting& saved) {
    return saved.routing.lanes.is_single_lane() ||
           same_lanes(subnet.fabric, carry_over(saved.fabric, saved.routing, subnet.fabric).routing.lanes,
                      reader.lanes().lanes);
  };
  // A state is proven afresh like any other file.
  const auto resume = [&] { state.rollout = {Rollout::Ahead{prove(known->fabric, known->routing)}, {}, 1}; };
  const auto is_known = [&](SwitchId at) {
    return find_switch(known->fabric, subnet.fabric.node(at).guid) != no_id<SwitchId>;
  };
  const auto is_known_or_down = [&](ChannelId id) {
    return is_known(subnet.fabric.heads[id]) || std::ranges::binary_search(subnet.inactive, id);
  };
  if (known && !was_under_way && has_entries_of(*known) &&
      std::ranges::all_of(subnet.fabric.channels.ids().to_vector(), is_known_or_down) && has_lanes_of(*known) &&
      log.guard(resume))
    return {};
  clues.are_blank = std::ranges::all_of(subnet.tables, [](const auto& each) {
    return std::ranges::all_of(each.second, [](Port port) { return port == no_route; });
  });
  if (!clues.are_blank) reader.fill(clues);
  if (subnet.adopted && log.guard([&] { clues.adopted = subnet.adopted(); }) &&
      (!state.goal || has_entries_of(*clues.adopted))) {
    // Open connections have its SLs.
    state.goal = {clues.adopted->fabric, {clues.adopted->routing, {}}};
  } else if ((!known || known->routing.tables.empty()) && !clues.are_blank && clues.silent.empty()) {
    if (std::optional<Routing> guess = with_sls_of_own_engine(subnet.fabric, clues.held, known)) {
      state.goal = {subnet.fabric, {*guess, {}}};
      known = {subnet.fabric, std::move(*guess)};
    }
  }
  // With every cable down no packet moves, and none comes up before both its switches have answered.
  clues.are_blank = clues.are_blank || subnet.inactive.size() == subnet.fabric.channels.size();
  if (clues.are_blank) return clues;
  state.doubts.tables = subnet.tables;
  state.doubts.has_unknown_trees = true;
  return clues;
}

Rollout::Ahead foothold(const Subnet& subnet, const PathSls& sls, const Clues& clues) {
  const Fabric& fabric = subnet.fabric;
  Routing held = clues.held;
  held.backbone.assign(fabric.switches.size(), no_id<ChannelId>);
  choose_sls(fabric, sls, clues, held);
  const Update update = prove_update(fabric, held, {{held, Uses{}}});
  Rollout::Ahead first{update.stages.front(), update.verdict.steps().front(), cost_of(update.stages).max_load()};
  first.step.waiting_pairs = check(fabric, held).reach.lost_pairs;
  return first;
}

std::string plan_from_switches(State& state, const Subnet& subnet, CheckedRouting& wanted, const Clues& clues,
                               const std::function<CheckedRouting(const Routing& held)>& keeping, Log& log) {
  const Routing& goal = wanted.routing;
  const Fabric& fabric = subnet.fabric;
  Rollout& rollout = state.rollout;
  if (clues.are_blank) {
    rollout = {{}, {{prove(fabric, goal)}}, 1, true};
    return rollout.summary = "the switches hold no routing yet";
  }
  Pause pause = state.pace.pause;
  if (!state.goal && clues.held.tables != goal.tables && !lanes_by_turn(fabric, goal.lanes)) {
    log.warn(
        fmt::format("SLs CHANGE to those of {}, and the old ones are unknown. Open connections keep "
                    "theirs, and can then deadlock the fabric: restart the jobs that use them",
                    goal.engine));
    pause.knowledge.assume(Part::connections, "no connection stays open on its old SL");
  }
  Rollout::Ahead first = foothold(subnet, goal.sls, clues);
  Update plan = plan_update(fabric, first.stage.routing(), goal);
  if (!plan.verdict.hitless() && keeping) {
    CheckedRouting kept = keeping(first.stage.routing());
    if (Update gentler = plan_update(fabric, first.stage.routing(), kept.routing); gentler.verdict.hitless())
      std::tie(wanted, plan) = std::pair(std::move(kept), std::move(gentler));
  }
  const Change change = compare_with_switches(subnet, fabric, goal.tables);
  const std::string rest = follow(plan, pause, rollout);
  rollout.ahead.push_front(std::move(first));
  ++rollout.stages;
  return fmt::format(
      "{} of {} entries change, on {}. The switches hold tables that are not a finished routing of the plugin's state. "
      "The first stage takes over those tables and their lanes, and cuts multicast. The rest follows {}",
      grouped(change.entries_changed), grouped(change.entries), counted(change.switches_changed, "switch", "switches"),
      rest);
}

}  // namespace weft::control
