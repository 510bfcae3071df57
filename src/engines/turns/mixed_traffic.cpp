#include "engines/turns/mixed_traffic.hpp"

#include <set>

#include <weft/threads.hpp>

namespace weft {
namespace {

// Equal for endpoints of one switch whose packets get the same SLs and VLs.
std::vector<std::uint64_t> kind_of_sender(const Fabric& fabric, const std::array<const Routing*, 2>& routings,
                                          EndpointId id) {
  const Endpoint& end = fabric.endpoints[id];
  std::vector<std::uint64_t> kind{raw(end.at), fabric.is_host(id) ? 1U : 0U};
  for (const Routing* each : routings) {
    kind.insert(kind.end(), {raw(each->sls.class_of(id)), each->lanes.at_source(id).nibbles});
    for (TargetId own : end.targets) kind.push_back(raw(each->sls.class_of(own)));
    for (ChannelId out : each->lanes.is_single_lane() ? IdRange<ChannelId>{} : fabric.leaving(end.at))
      kind.push_back(each->lanes.at_turn(end.at, end.switch_port, fabric.exit_ports[out]).nibbles);
  }
  return kind;
}

// Where every switch sends and the turn alone decides the lane, two or three entries in a row tell each dependency.
void add_turns(const Fabric& fabric, const ForwardingTables& tables, const IdVector<ChannelId, Vl>& lane_after,
               Dependencies& graph) {
  const bool has_lanes = std::ranges::any_of(lane_after, [](Vl vl) { return vl != 0; });
  const std::size_t parts = thread_count();
  parallel_for(parts, [&](std::size_t part) {
    // Nearly every turn is known already. A bit for each of the first 64 ports tells so sooner than the graph.
    IdVector<ChannelId, std::uint64_t> known(fabric.channels.size());
    IdVector<SwitchId, ChannelId> outs(fabric.switches.size(), no_id<ChannelId>);
    IdVector<SwitchId, ChannelId> last = outs;
    for (TargetId target :
         id_range<TargetId>(fabric.owner.size() * part / parts, fabric.owner.size() * (part + 1) / parts)) {
      const std::span<const Port> ports = tables.tree(target);
      std::swap(outs, last);
      for (SwitchId at : outs.ids()) outs[at] = fabric.channel_at(at, ports[raw(at)]);
      if (outs == last) continue;
      for (ChannelId first : outs) {
        if (first == no_id<ChannelId>) continue;
        const SwitchId to = fabric.heads[first];
        const std::uint64_t bit = ports[raw(to)] < 64 ? std::uint64_t{1} << ports[raw(to)] : 0;
        if (((known[first] & bit) != 0 && !has_lanes) || outs[to] == no_id<ChannelId>) continue;
        known[first] |= bit;
        const TracedHop second{outs[to], lane_after[first]};
        graph.add({first, 0}, second);
        if (const ChannelId third = outs[fabric.heads[second.channel]]; second.vl != 0 && third != no_id<ChannelId>)
          graph.add(second, {third, lane_after[second.channel]});
      }
    }
  });
}

// Stops, and returns false, as soon as `add` does.
bool add_multicast_of(const Fabric& fabric, const Routing& before, const Routing& next,
                      const std::function<bool(TracedHop held, TracedHop wanted)>& add) {
  std::vector<MulticastGroup> groups;
  // Any group may lie on a backbone, so those have the number 0 here, and mix with every other.
  for (const Routing* each : {&before, &next}) {
    for (MulticastGroup& group : multicast_groups(fabric, *each).value_or(std::vector<MulticastGroup>{}))
      groups.push_back({each->backbone.empty() ? group.mlid : Lid{0}, group.sl, std::move(group.ports)});
  }
  for (const MulticastGroup& group : groups) {
    IdVector<SwitchId, std::set<ChannelId>> exits(fabric.switches.size());
    for (const MulticastGroup& other : groups) {
      for (const auto& [at, port] :
           std::span(other.ports).first(other.mlid == group.mlid || other.mlid == 0 ? other.ports.size() : 0))
        exits[at].insert(fabric.channel_at(at, port));
    }
    IdVector<ChannelId, unsigned> lanes_taken(fabric.channels.size());
    std::vector<TracedHop> pending;
    const auto copy_on = [&](SwitchId at, Port in, const TracedHop* held) {
      for (ChannelId out : exits[at]) {
        if (out == no_id<ChannelId> || fabric.exit_ports[out] == in) continue;
        for (const Routing* each : {&before, &next}) {
          const TracedHop wanted{out, each->lanes.at_turn(at, in, fabric.exit_ports[out])[group.sl]};
          if (wanted.vl == drop_vl) continue;
          if (held != nullptr && !add(*held, wanted)) return false;
          if ((lanes_taken[out] >> wanted.vl & 1U) == 0) pending.push_back(wanted);
          lanes_taken[out] |= 1U << wanted.vl;
        }
      }
      return true;
    };
    for (const Endpoint& end : fabric.endpoints) copy_on(end.at, end.switch_port, nullptr);
    while (!pending.empty()) {
      const TracedHop held = pending.back();
      pending.pop_back();
      if (!copy_on(fabric.heads[held.channel], fabric.channels[held.channel].to_port, &held)) return false;
    }
  }
  return true;
}

}  // namespace

MixedTraffic::MixedTraffic(const Fabric& fabric, const Routing& before, const Routing& next, Uses uses)
    : fabric_(fabric),
      routings_{&before, &next},
      lanes_{&before.lanes},
      uses_(uses),
      sl_span_(std::max(before.sls.highest(), next.sls.highest()) + 1U),
      senders_(fabric.switches.size()) {
  if (!same_lanes(fabric, before.lanes, next.lanes)) lanes_.push_back(&next.lanes);
  std::vector<std::uint64_t> last;
  for (EndpointId id : fabric.endpoints.ids()) {
    std::vector<std::uint64_t> kind = kind_of_sender(fabric, routings_, id);
    if (kind != last) senders_[fabric.endpoints[id].at].push_back(id);
    last = std::move(kind);
  }
}

// As a bit mask.
unsigned MixedTraffic::sls_sent(EndpointId source) const {
  // The former owners of stale LIDs come after the fabric's endpoints, and only the earlier routing knows them.
  const bool is_stale = raw(target_) >= fabric_.owner.size();
  const EndpointId owner = is_stale ? id_at<EndpointId>(fabric_.endpoints.size() + raw(target_) - fabric_.owner.size())
                                    : fabric_.owner[target_];
  const bool between_hosts = fabric_.is_host(source) && (is_stale || fabric_.is_host(owner));
  if (!between_hosts && !uses_.switches) return 0;
  unsigned sls = between_hosts && uses_.sl0 ? 1 : 0;
  for (const Routing* each : std::span(routings_).first(is_stale ? 1 : 2)) {
    sls |= 1U << each->sls.sl(source, target_);
    for (TargetId own : between_hosts&& uses_.replies ? fabric_.endpoints[source].targets : IdRange<TargetId>{})
      sls |= 1U << each->sls.sl(owner, own);
  }
  return sls;
}

// `held` is null for packets that start at the switch.
template <class Add>
bool MixedTraffic::take(SwitchId at, Port in, std::size_t which, const TracedHop* held, Sl sl, Add add) {
  const ChannelId out = way(at, which);
  if (out == no_id<ChannelId>) return true;
  for (const LaneMaps* lanes : lanes_) {
    const TracedHop wanted{out, lanes->at_turn(at, in, fabric_.exit_ports[out])[sl]};
    if (wanted.vl == drop_vl) continue;
    if (held != nullptr && !add(*held, wanted)) return false;
    std::uint16_t& vls = lanes_taken(at, which, sl);
    if ((vls >> wanted.vl & 1U) != 0) continue;
    undo_.emplace_back(&vls, vls);
    vls |= static_cast<std::uint16_t>(1U << wanted.vl);
    pending_.push_back({wanted, sl});
  }
  return true;
}

void MixedTraffic::start_at(SwitchId at, std::size_t which) {
  if (way(at, which) == no_id<ChannelId>) return;
  for (EndpointId source : senders_[at]) {
    for (unsigned sls = sls_sent(source); sls != 0; sls &= sls - 1)
      take(at, fabric_.endpoints[source].switch_port, which, nullptr, static_cast<Sl>(std::countr_zero(sls)),
           [](TracedHop, TracedHop) { return true; });
  }
}

template <class Add>
bool MixedTraffic::follow_on(Add add) {
  while (!pending_.empty()) {
    const Holding packets = pending_.back();
    pending_.pop_back();
    const Channel& in = fabric_.channels[packets.hop.channel];
    if (!take(in.to, in.to_port, 0, &packets.hop, packets.sl, add) ||
        !take(in.to, in.to_port, 1, &packets.hop, packets.sl, add))
      return false;
  }
  return true;
}

void MixedTraffic::follow(TargetId target, Dependencies& graph) {
  target_ = target;
  entries_ = {routings_[0]->tables.tree(target),
              routings_.at(raw(target) < fabric_.owner.size() ? 1 : 0)->tables.tree(target)};
  lanes_taken_.assign(2 * fabric_.switches.size() * sl_span_, 0);
  pending_.clear();
  undo_.clear();
  for (SwitchId at : fabric_.switches.ids()) {
    start_at(at, 0);
    start_at(at, 1);
  }
  follow_on([&](TracedHop held, TracedHop wanted) {
    graph.add(held, wanted);
    return true;
  });
}

bool MixedTraffic::try_new_entry(SwitchId at, GrowingGraph& graph) {
  const auto add = [&](TracedHop held, TracedHop wanted) { return graph.try_add(held, wanted); };
  pending_.clear();
  undo_.clear();
  start_at(at, 1);
  bool fits = true;
  for (ChannelId back : fabric_.leaving(at)) {
    const Channel& link = fabric_.channels[back];
    const std::size_t which = entries_[0][raw(link.to)] == link.to_port ? 0 : 1;
    for (unsigned sl = 0; sl < sl_span_ && entries_.at(which)[raw(link.to)] == link.to_port; ++sl) {
      for (unsigned vls = lanes_taken(link.to, which, sl); fits && vls != 0; vls &= vls - 1) {
        const TracedHop held{link.reverse, static_cast<Vl>(std::countr_zero(vls))};
        fits = take(at, link.from_port, 1, &held, static_cast<Sl>(sl), add);
      }
    }
  }
  if (graph.settle(fits && follow_on(add))) return true;
  for (auto step = undo_.rbegin(); step != undo_.rend(); ++step) *step->first = step->second;
  return false;
}

Dependencies expected_dependencies(const Fabric& fabric, const Routing& before, const Routing& next, Uses uses,
                                   unsigned vl_span) {
  Dependencies graph(fabric, vl_span);
  const auto lane_after =
      uses.switches && same_lanes(fabric, before.lanes, next.lanes) ? lanes_by_turn(fabric, next.lanes) : std::nullopt;
  if (lane_after) add_turns(fabric, next.tables, *lane_after, graph);
  const MixedTraffic unaimed(fabric, before, next, uses);
  parallel_slices(before.tables.targets().size(), [&](std::size_t begin, std::size_t end) {
    MixedTraffic traffic = unaimed;
    for (TargetId target : id_range<TargetId>(begin, end)) {
      if (!lane_after || raw(target) >= fabric.owner.size() || !before.tables.has_tree_of(next.tables, target))
        traffic.follow(target, graph);
    }
  });
  if (!uses.multicast) return graph;
  add_multicast_of(fabric, before, next, [&](TracedHop held, TracedHop wanted) {
    graph.add_alone(held, wanted);
    return true;
  });
  return graph;
}

bool try_multicast_of(const Fabric& fabric, const Routing& before, const Routing& next, GrowingGraph& graph) {
  return graph.settle(add_multicast_of(fabric, before, next,
                                       [&](TracedHop held, TracedHop wanted) { return graph.try_add(held, wanted); }));
}

}  // namespace weft
