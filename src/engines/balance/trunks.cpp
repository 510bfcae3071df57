#include "engines/balance/trunks.hpp"

#include "engines/balance/choice_grower.hpp"

namespace weft {
namespace {

// A switch's plane is the part of the tree that it reaches without going below its own level. Senders elsewhere must
// enter the same plane, so planes are what neighbours have to take in turn.
IdVector<SwitchId, SwitchId> planes_of(const Fabric& fabric, const TreeForm& tree) {
  IdVector<SwitchId, SwitchId> plane(fabric.switches.size(), no_id<SwitchId>);
  for (SwitchId start : plane.ids()) {
    if (plane[start] != no_id<SwitchId> || tree.level[start] == 0) continue;
    IdVector<SwitchId, bool> seen(plane.size());
    seen[start] = true;
    for (std::vector<SwitchId> pending{start}; !pending.empty();) {
      const SwitchId at = pending.back();
      pending.pop_back();
      if (tree.level[at] == tree.level[start]) plane[at] = start;
      for (ChannelId channel : fabric.leaving(at)) {
        const SwitchId to = fabric.heads[channel];
        if (tree.level[to] < tree.level[start] || seen[to]) continue;
        seen[to] = true;
        pending.push_back(to);
      }
    }
  }
  return plane;
}

class TrunkChooser {
 public:
  TrunkChooser(const Fabric& fabric, const TreeForm& tree)
      : fabric_(fabric),
        tree_(tree),
        plane_(planes_of(fabric, tree)),
        plane_used_(fabric.switches.size()),
        cable_used_(fabric.channels.size()),
        trunks_(fabric.channels.size()) {}

  // Rails do not take turns with each other.
  void start_rail() { std::fill(plane_used_.begin(), plane_used_.end(), 0); }

  // The channels down to this leaf.
  std::vector<ChannelId> next_trunk(SwitchId leaf) {
    std::vector<ChannelId> trunk;
    ++now_;
    for (ChannelId up = way_up(leaf); up != no_id<ChannelId>; up = way_up(fabric_.heads[up])) {
      plane_used_[plane_[fabric_.heads[up]]] = cable_used_[up] = now_;
      ++trunks_[up];
      trunk.push_back(fabric_.channels[up].reverse);
    }
    return trunk;
  }

 private:
  ChannelId way_up(SwitchId at) const {
    // The count of trunks comes first, which keeps the load of all pairs even.
    const auto key = [&](ChannelId up) {
      return std::tuple(trunks_[up], plane_used_[plane_[fabric_.heads[up]]], cable_used_[up],
                        plane_[fabric_.heads[up]]);
    };
    ChannelId best = no_id<ChannelId>;
    for (ChannelId up : fabric_.leaving(at)) {
      if (tree_.level[fabric_.heads[up]] > tree_.level[at] && (best == no_id<ChannelId> || key(up) < key(best)))
        best = up;
    }
    return best;
  }

  const Fabric& fabric_;
  const TreeForm& tree_;
  IdVector<SwitchId, SwitchId> plane_;
  IdVector<SwitchId, std::uint32_t> plane_used_;  // when, by `now_`
  IdVector<ChannelId, std::uint32_t> cable_used_;
  IdVector<ChannelId, std::uint32_t> trunks_;
  std::uint32_t now_ = 0;
};

}  // namespace

Draft routed_by_trunks(const Fabric& fabric, const TreeForm& tree, const Servers& servers) {
  Draft draft(fabric);
  ChoiceGrower grower(fabric, shortest_choices(fabric));
  TreeLoads tree_loads(fabric);
  Tree grown(fabric.switches.size());
  SwitchId home = no_id<SwitchId>;
  IdVector<EndpointId, bool> routed(fabric.host_count);
  const auto route = [&](EndpointId host, const std::vector<ChannelId>& trunk) {
    const Endpoint& end = fabric.endpoints[host];
    if (std::exchange(home, end.at) != end.at) grower.aim_at(home);
    draft.traffic.favour(trunk);
    grower.grow(draft.traffic, grown);
    for (ChannelId channel : trunk) draft.traffic.add(channel, 0);
    write_tree(fabric, grown, end.targets.first, draft.tables);
    grower.put_on(grown, 1, draft.traffic, tree_loads);
    routed[host] = true;
  };
  // More than the loads of any two paths can differ by, so a sender leaves the trunk only if it cannot reach it.
  const auto hosts = static_cast<float>(fabric.host_count);
  draft.traffic.charge_per_hop(64 * hosts * hosts);
  TrunkChooser chooser(fabric, tree);
  for (std::size_t rail = 0; rail < servers.front().size(); ++rail) {
    chooser.start_rail();
    for (const std::vector<EndpointId>& server : servers)
      route(server[rail], chooser.next_trunk(fabric.endpoints[server[rail]].at));
  }
  draft.traffic.charge_per_hop(0);
  for (EndpointId host : fabric.hosts()) {
    if (!routed[host]) route(host, {});
  }
  return draft;
}

}  // namespace weft
