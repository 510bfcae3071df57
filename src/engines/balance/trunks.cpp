// Routes on a tree that keep collectives apart.
//
// Each destination gets a trunk: one way from its leaf to the top, which all its senders join. Servers that follow each
// other take the way that was used longest ago, so any run of them is spread over as many ways as there are. That is
// what D-mod-k routing does by arithmetic on port numbers, and this needs neither regular ports nor a whole tree.

#include "engines/balance/balancer.hpp"

#include <weft/threads.hpp>
#include "engines/balance/trunk_grower.hpp"

namespace weft {
namespace {

// A switch's plane is the part of the tree that it reaches without going below its own level. Senders elsewhere must
// enter the same plane, so planes are what neighbours have to take in turn.
IdVector<SwitchId, SwitchId> planes_of(const Fabric& fabric, const Shape& tree) {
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
  TrunkChooser(const Fabric& fabric, const Shape& tree)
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
  const Shape& tree_;
  IdVector<SwitchId, SwitchId> plane_;
  IdVector<SwitchId, std::uint32_t> plane_used_;  // when, by `now_`
  IdVector<ChannelId, std::uint32_t> cable_used_;
  IdVector<ChannelId, std::uint32_t> trunks_;
  std::uint32_t now_ = 0;
};

}  // namespace

Draft routed_by_trunks(const Fabric& fabric, const Shape& tree, const Servers& servers, Budget budget) {
  std::vector<std::pair<EndpointId, std::vector<ChannelId>>> trunks;
  IdVector<EndpointId, bool> has_trunk(fabric.host_count);
  TrunkChooser chooser(fabric, tree);
  for (std::size_t rail = 0; rail < servers.front().size(); ++rail) {
    chooser.start_rail();
    for (const std::vector<EndpointId>& server : servers) {
      trunks.emplace_back(server[rail], chooser.next_trunk(fabric.endpoints[server[rail]].at));
      has_trunk[server[rail]] = true;
    }
  }
  for (EndpointId host : fabric.hosts()) {
    if (!has_trunk[host]) trunks.emplace_back(host, std::vector<ChannelId>{});
  }
  // Parts do not see each other's routes, which costs jobs a little on an uneven tree. So only the largest are split.
  constexpr std::size_t most_entries_in_one_part = 10'000'000;
  Draft draft(fabric, budget);
  std::vector parts(trunks.size() * fabric.switches.size() > most_entries_in_one_part ? 4 : 1, draft.traffic);
  parallel_for(parts.size(), [&](std::size_t part) {
    TrunkGrower grower(fabric, draft.tables, parts[part]);
    for (std::size_t i = trunks.size() * part / parts.size(); i < trunks.size() * (part + 1) / parts.size(); ++i)
      grower.route(trunks[i].first, trunks[i].second);
  });
  for (const ChannelLoads& part : parts) draft.traffic.add(part.routes());
  return draft;
}

}  // namespace weft
