// Adaptive groups for a routing that is already safe.
//
// It starts from the dependencies of the routing's entries. For each switch with hosts, every other switch then tries
// each port that leads closer to it, and keeps the port if the dependencies that it adds close no cycle. Closer is
// measured along the entries, so no packet can circle. All hosts of one switch share their groups.

#include "engines/turns/make_safe.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include <weft/error.hpp>

#include "engines/turns/mixed_traffic.hpp"
#include "fabric/distances.hpp"
#include "routing/route_tree.hpp"

namespace weft {
namespace {

class GroupGrower {
 public:
  GroupGrower(const Fabric& fabric, const Routing& routing, IdVector<ChannelId, Vl> lane_after)
      : fabric_(fabric),
        routing_(routing),
        lane_after_(std::move(lane_after)),
        graph_(fabric, expected_dependencies(fabric, routing, routing, every_use, routing.lanes.vl_span()),
               routing.lanes.vl_span()),
        groups_(AdaptiveGroups::for_fabric(fabric)),
        numbers_(fabric.switches.size()),
        drained_(fabric.channels.size()) {
    for (const auto& [guid, port] : routing.provenance.drained) {
      const ChannelId id = fabric.channel_at(find_switch(fabric, guid), port);
      drained_[id] = drained_[fabric.channels[id].reverse] = true;
    }
  }

  AdaptiveGroups grow() {
    for (const Switch& home : fabric_.switches) {
      if (home.hosts.empty()) continue;
      targets_ = {fabric_.endpoints[home.hosts.first].targets.first,
                  fabric_.endpoints[home.hosts[home.hosts.size() - 1]].targets.last};
      read_entries();
      std::vector<SwitchId> order = fabric_.switches.ids().to_vector();
      std::ranges::stable_sort(order, {}, [&](SwitchId at) { return fewest_hops_[at]; });
      for (SwitchId at : order) grow_group(at);
    }
    return std::ranges::max(groups_.numbers) == 0 ? AdaptiveGroups{} : std::move(groups_);
  }

 private:
  void read_entries() {
    fewest_hops_.assign(fabric_.switches.size(), out_of_reach);
    most_hops_.assign(fabric_.switches.size(), 0);
    used_.assign(fabric_.channels.size(), false);
    lanes_out_.assign(fabric_.switches.size(), 1);
    lanes_followed_ = lanes_out_;
    RouteTree tree(fabric_);
    for (TargetId target : targets_) {
      tree.read(routing_.tables, target);
      for (SwitchId at : tree.arriving()) {
        fewest_hops_[at] = std::min(fewest_hops_[at], tree[at].hops);
        most_hops_[at] = std::max(most_hops_[at], tree[at].hops);
        if (tree[at].channel != no_id<ChannelId>) use(tree[at].channel);
      }
    }
  }

  void use(ChannelId id) {
    used_[id] = true;
    lanes_out_[fabric_.heads[id]] |= 1U << lane_after_[id];
  }

  // Packets that have crossed `held` on any of these lanes go on by `wanted`.
  bool try_turn(ChannelId held, unsigned lanes, ChannelId wanted) {
    for (; lanes != 0; lanes &= lanes - 1) {
      if (!graph_.try_add({held, static_cast<Vl>(std::countr_zero(lanes))}, {wanted, lane_after_[held]})) return false;
    }
    return true;
  }

  bool try_onward(ChannelId held, unsigned lanes) {
    for (ChannelId wanted : fabric_.leaving(fabric_.heads[held])) {
      if (used_[wanted] && !try_turn(held, lanes, wanted)) return false;
    }
    return true;
  }

  bool try_way(SwitchId at, ChannelId way) {
    for (ChannelId back : fabric_.leaving(at)) {
      const ChannelId in = fabric_.channels[back].reverse;
      if (used_[in] && !try_turn(in, lanes_out_[fabric_.heads[back]], way)) return false;
    }
    // The new way may bring packets out of the next switch on a lane that they did not take before.
    const SwitchId next = fabric_.heads[way];
    const unsigned new_lane = 1U << lane_after_[way] & ~lanes_followed_[next];
    for (ChannelId out : new_lane == 0 ? IdRange<ChannelId>{} : fabric_.leaving(next)) {
      if (used_[out] && !try_onward(out, new_lane)) return false;
    }
    return try_onward(way, lanes_out_[at]);
  }

  void grow_group(SwitchId at) {
    std::vector<Port> group;
    for (ChannelId way : fewest_hops_[at] == out_of_reach ? IdRange<ChannelId>{} : fabric_.leaving(at)) {
      const SwitchId next = fabric_.heads[way];
      if (drained_[way] || most_hops_[next] >= fewest_hops_[at] || !graph_.settle(try_way(at, way))) continue;
      use(way);
      lanes_followed_[next] |= 1U << lane_after_[way];
      group.push_back(fabric_.exit_ports[way]);
    }
    for (TargetId target : targets_) {
      if (group.empty() || group == std::vector{routing_.tables.port(at, target)}) continue;
      const auto [known, is_new] = numbers_[at].emplace(group, groups_.ports[at].size());
      if (is_new) groups_.ports[at].push_back(group);
      groups_.numbers[groups_.place(at, target)] = known->second;
    }
  }

  const Fabric& fabric_;
  const Routing& routing_;
  IdVector<ChannelId, Vl> lane_after_;
  GrowingGraph graph_;
  AdaptiveGroups groups_;
  IdVector<SwitchId, std::map<std::vector<Port>, std::uint16_t>> numbers_;
  IdVector<ChannelId, bool> drained_;

  // Of the hosts of one switch, taken together.
  IdRange<TargetId> targets_;
  IdVector<SwitchId, Hops> fewest_hops_;
  IdVector<SwitchId, Hops> most_hops_;
  IdVector<ChannelId, bool> used_;
  IdVector<SwitchId, unsigned> lanes_out_;       // a bit for each lane that packets leave on
  IdVector<SwitchId, unsigned> lanes_followed_;  // those whose onward dependencies the graph has for every host
};

}  // namespace

AdaptiveGroups adaptive_groups_for(const Fabric& fabric, const Routing& routing) {
  std::optional<IdVector<ChannelId, Vl>> lane_after = lanes_by_turn(fabric, routing.lanes);
  if (!lane_after)
    throw Refusal("the lanes of " + routing.engine +
                  " depend on the SL, so its routes cannot adapt: use the engine auto");
  return GroupGrower(fabric, routing, std::move(*lane_after)).grow();
}

}  // namespace weft
