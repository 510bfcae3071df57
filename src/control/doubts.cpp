// Repairs while some switch does not answer. No plan can end at the goal then, so each stage only restores what it can.

#include "change/change.hpp"
#include "change/stager.hpp"
#include "control/rollout.hpp"

namespace weft::control {
namespace {

// The sent stage on this fabric, but with what the switches in doubt may hold instead.
Routing at_worst(const Doubts& doubts, const Fabric& fabric, const Routing& sent) {
  const std::vector<TargetId> by_lid = targets_by_lid(fabric);
  std::map<Lid, TargetId> gone;
  for (const auto& [guid, ports] : doubts.tables) {
    for (std::size_t lid = 0; lid < ports.size(); ++lid) {
      if (ports[lid] != no_route && by_lid[lid] == no_id<TargetId>)
        gone.emplace(lid, id_at<TargetId>(sent.tables.targets().size() + gone.size()));
    }
  }
  Routing held = sent;
  const std::size_t stale = sent.tables.targets().size() - fabric.owner.size() + gone.size();
  held.tables = ForwardingTables(fabric, stale);
  for (TargetId target : sent.tables.targets())
    std::ranges::copy(sent.tables.tree(target), held.tables.tree(target).begin());
  for (const auto& [guid, ports] : doubts.tables) {
    const SwitchId at = find_switch(fabric, guid);
    if (at == no_id<SwitchId>) continue;
    const auto port_for = [&, &own = ports](Lid lid) { return lid < own.size() ? own[lid] : no_route; };
    for (TargetId target : fabric.owner.ids()) held.tables.set(at, target, port_for(fabric.lid(target)));
    for (const auto& [lid, target] : gone) held.tables.set(at, target, port_for(lid));
  }
  if (held.sls.class_count > 0) {
    held.sls.source_class.resize(fabric.endpoints.size() + stale);
    held.sls.target_class.resize(fabric.owner.size() + stale);
  }
  const auto carried = [&](const Proven<Stage>& stage) { return carry_over(stage.fabric(), stage.routing(), fabric); };
  if (doubts.earlier_lanes) held.lanes = carried(*doubts.earlier_lanes).routing.lanes;
  if (doubts.earlier_trees) {
    const CarriedOver earlier = carried(*doubts.earlier_trees);
    std::tie(held.backbone, held.multicast) = std::pair(earlier.held().backbone, earlier.held().multicast);
  }
  return held;
}

}  // namespace

std::optional<End> State::proven_peer(End end) const {
  if (!rollout.sent) return std::nullopt;
  const Fabric& fabric = rollout.sent->stage.fabric();
  const SwitchId at = find_switch(fabric, end.first);
  const ChannelId out = at == no_id<SwitchId> ? no_id<ChannelId> : fabric.channel_at(at, end.second);
  if (out == no_id<ChannelId>) return std::nullopt;
  const End peer(fabric.node(fabric.heads[out]).guid, fabric.channels[out].to_port);
  return doubts.about(end.first) || doubts.about(peer.first) ? std::nullopt : std::optional(peer);
}

std::vector<Port> earlier_table(const Doubts& doubts, Guid at) {
  std::vector<Port> ports;
  const SwitchId id = doubts.earlier ? find_switch(doubts.earlier->fabric(), at) : no_id<SwitchId>;
  if (id == no_id<SwitchId>) return ports;
  const Fabric& fabric = doubts.earlier->fabric();
  for (TargetId target : fabric.owner.ids()) {
    ports.resize(std::max<std::size_t>(ports.size(), fabric.lid(target) + 1U), no_route);
    ports[fabric.lid(target)] = doubts.earlier->routing().tables.port(id, target);
  }
  return ports;
}

std::optional<Rollout::Ahead> stage_despite_doubts(const State& state, const Subnet& subnet) {
  const Doubts& doubts = state.doubts;
  if (doubts.is_unanswered || doubts.has_unknown_trees) return std::nullopt;
  DrainedCables kept_down;
  for (ChannelId id : subnet.inactive) {
    const Channel& channel = subnet.fabric.channels[id];
    const End end(subnet.fabric.node(channel.from).guid, channel.from_port);
    // Without the plan's word on it, a new cable's lanes or a former multicast tree could close a loop.
    if (doubts.about(end.first) || doubts.about_multicast() || doubts.earlier_lanes) kept_down.push_back(end);
  }
  const Fabric fabric = without_cables(subnet.fabric, kept_down);
  const Proven<Stage>& sent = state.rollout.sent->stage;
  const CarriedOver carried = carry_over_live(sent.fabric(), sent.routing(), fabric, fabric.channels.ids().to_vector());
  IdVector<SwitchId, bool> frozen;
  for (SwitchId at : fabric.switches.ids()) frozen.add(doubts.tables.contains(fabric.node(at).guid));
  const Routing held = at_worst(doubts, fabric, carried.held());
  Stage stage = restoring_stage(fabric, held, carried.held(), frozen);
  if (carried.same_fabric() && stage.routing.tables == sent.routing().tables) return std::nullopt;
  const Routing likely{"", as_stage(fabric, at_worst(doubts, fabric, stage.routing)).tables};
  const Update update = prove_update(fabric, held, {std::move(stage)});
  Rollout::Ahead ahead{update.stages.front(), update.verdict.steps().front(), cost_of(update.stages).max_load()};
  ahead.step.waiting_pairs = check(fabric, likely).reach.unreachable_pairs();
  return ahead;
}

}  // namespace weft::control
