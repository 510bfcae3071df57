#include "change/tree_ways.hpp"

#include <map>

#include "engines/turns/lane_plan.hpp"
#include "engines/turns/mixed_traffic.hpp"

namespace weft {
namespace {

Backbone rooted(const Fabric& fabric, const Backbone& tree, const std::vector<SwitchId>& roots, std::size_t first) {
  return grow_tree(fabric, roots, first, [&](ChannelId id) {
    const Channel& down = fabric.channels[id];
    return tree[down.to] == down.reverse || tree[down.from] == id ? 0U : 1U;
  });
}

// As many switches as can take their wanted parent at once do so, from the top down.
Backbone regrafted(const Fabric& fabric, const Backbone& tree, const Backbone& wanted) {
  Backbone next = tree;
  const auto is_above = [&](SwitchId high, SwitchId low) {
    IdVector<SwitchId, bool> is_seen(fabric.switches.size());
    for (std::vector<SwitchId> pending{low}; !pending.empty() && !is_seen[high];) {
      const SwitchId at = pending.back();
      pending.pop_back();
      if (is_seen[at]) continue;
      is_seen[at] = true;
      for (const ChannelId up : {tree[at], next[at]}) {
        if (up != no_id<ChannelId>) pending.push_back(fabric.heads[up]);
      }
    }
    return static_cast<bool>(is_seen[high]);
  };
  std::vector<SwitchId> top_down = fabric.switches.ids().to_vector();
  std::erase_if(top_down, [&](SwitchId at) { return wanted[at] != no_id<ChannelId>; });
  for (std::size_t i = 0; i < top_down.size(); ++i) {
    const SwitchId at = top_down[i];
    if (tree[at] != wanted[at] && !is_above(at, fabric.heads[wanted[at]])) next[at] = wanted[at];
    for (ChannelId down : fabric.leaving(at)) {
      if (wanted[fabric.heads[down]] == fabric.channels[down].reverse) top_down.push_back(fabric.heads[down]);
    }
  }
  return next;
}

}  // namespace

Backbone spanning_tree(const Fabric& fabric, const Backbone& part) {
  return grow_tree(fabric, promising_roots(fabric, Random(1)), 0, [&](ChannelId id) {
    const Channel& down = fabric.channels[id];
    if (!part.empty() && (part[down.to] == down.reverse || part[down.from] == id)) return 0U;
    return fabric.switches[down.from].hosts.empty() ? 1U : 2U;
  });
}

Backbone tree_that_suits(const Fabric& fabric, const Routing& routing) {
  constexpr std::size_t most_roots = 8;
  const auto gaps = [](const Backbone& tree) {
    return static_cast<std::size_t>(std::ranges::count(tree, no_id<ChannelId>));
  };
  if (!routing.backbone.empty() && gaps(routing.backbone) == fabric.piece_count) return routing.backbone;
  const unsigned vl_span = routing.lanes.vl_span();
  const GrowingGraph start(fabric, expected_dependencies(fabric, routing, routing, {}, vl_span), vl_span);
  Backbone best = routing.backbone;
  const std::vector<SwitchId> roots = promising_roots(fabric, Random(1));
  for (SwitchId root : std::span(roots).first(std::min(roots.size(), most_roots))) {
    GrowingGraph graph = start;
    Routing grown{.lanes = routing.lanes, .backbone = Backbone(fabric.switches.size(), no_id<ChannelId>)};
    std::vector<SwitchId> joined{root};
    for (std::size_t i = 0; i < joined.size(); ++i) {
      for (ChannelId down : fabric.leaving(joined[i])) {
        ChannelId& up = grown.backbone[fabric.heads[down]];
        if (up != no_id<ChannelId> || fabric.heads[down] == root) continue;
        up = fabric.channels[down].reverse;
        if (try_multicast_of(fabric, grown, grown, graph)) {
          joined.push_back(fabric.heads[down]);
        } else {
          up = no_id<ChannelId>;
        }
      }
    }
    if (best.empty() || gaps(grown.backbone) < gaps(best)) best = std::move(grown.backbone);
    if (gaps(best) == fabric.piece_count) break;
  }
  return spanning_tree(fabric, best);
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

std::vector<TreeWay> ways_between(const Fabric& fabric, const Backbone& from, const Backbone& to) {
  constexpr std::size_t most_roots = 64;
  const std::vector<SwitchId> roots = promising_roots(fabric, Random(1));
  std::multimap<std::size_t, TreeWay> by_depth;
  for (std::size_t first = 0; first < std::min(roots.size(), most_roots); ++first) {
    const Backbone wanted = rooted(fabric, to, roots, first);
    TreeWay way{rooted(fabric, from, roots, first)};
    while (way.back() != wanted) way.push_back(regrafted(fabric, way.back(), wanted));
    std::size_t depth = 0;
    for (const Backbone& tree : way) {
      for (ChannelId up : tree) {
        for (; up != no_id<ChannelId>; up = tree[fabric.heads[up]]) ++depth;
      }
    }
    by_depth.emplace(depth, std::move(way));
  }
  std::vector<TreeWay> ways;
  for (auto& [depth, way] : by_depth) ways.push_back(std::move(way));
  return ways;
}

}  // namespace weft
