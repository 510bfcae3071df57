// Each quick path of the engines, against the plain way to the same answer.

#include <gtest/gtest.h>

#include <cmath>

#include <weft/basics.hpp>
#include <weft/formats.hpp>

#include "engines/balance/channel_loads.hpp"
#include "engines/balance/choice_grower.hpp"
#include "engines/balance/two_sided_traffic.hpp"
#include "engines/repair/repair.hpp"
#include "fabric/distances.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

constexpr std::array shortcut_specs{"fattree:k=10", "torus:5x6,p=2", "random:switches=30,degree=5,p=3"};

std::vector<std::int64_t> loads_in(const Fabric& fabric, const ChannelLoads& traffic) {
  std::vector<std::int64_t> loads;
  for (ChannelId channel : fabric.channels.ids()) loads.push_back(traffic.routes(channel));
  return loads;
}

std::vector<std::int64_t> loads_by_walking(const Fabric& fabric, const ForwardingTables& tables) {
  std::vector<std::int64_t> loads(fabric.channels.size());
  for (EndpointId from : fabric.hosts()) {
    for (EndpointId to : fabric.hosts()) {
      const TargetId target = fabric.endpoints[to].targets.first;
      for (ChannelId on = next_channel(fabric, tables, fabric.endpoints[from].at, target); on != no_id<ChannelId>;
           on = next_channel(fabric, tables, fabric.channels[on].to, target))
        ++loads[raw(on)];
    }
  }
  return loads;
}

TEST(Shortcuts, EachSideSeesItsOwnRoutesAndThoseShared) {
  const Fabric fabric = shuffled("torus:3x3", 1, 0);
  const ChannelId channel{5};
  ChannelLoads start(fabric);
  start.add(channel, 1000);
  TwoSidedTraffic traffic(start);
  std::array<std::vector<float>, 2> seen;
  for (const bool share : {false, true, true, false}) {
    traffic.run_round([&](std::size_t side, ChannelLoads& own) {
      seen.at(side).push_back(std::sqrt(own.cost(channel)));
      own.add(channel, side == 0 ? -100 : 1);
    });
    if (share) traffic.share();
  }
  EXPECT_EQ(seen[0], (std::vector<float>{1000, 900, 802, 703}));
  EXPECT_EQ(seen[1], (std::vector<float>{1000, 1001, 802, 703}));
  EXPECT_EQ(std::move(traffic).total().routes(channel), 604);
}

TEST(Shortcuts, EveryWayToCountRoutesAgreesWithWalkingThem) {
  for (const char* spec : shortcut_specs) {
    SCOPED_TRACE(spec);
    const Fabric fabric = shuffled(spec, 1, 0.05);
    const Draft shortest = balanced_within(fabric, shortest_choices(fabric), Budget(fabric), {});
    EXPECT_EQ(loads_in(fabric, shortest.traffic), loads_by_walking(fabric, shortest.tables));

    ForwardingTables tables = routed(fabric, "weave", 1).routing.tables;
    Random random(1);
    for (int holes = 0; holes < 50; ++holes)
      tables.set(SwitchId{random.below(fabric.switches.size())}, TargetId{random.below(fabric.host_count)}, no_route);
    const std::vector<std::int64_t> expected = loads_by_walking(fabric, tables);
    EXPECT_EQ(loads_in(fabric, traffic_of(fabric, tables)), expected);

    ChannelLoads traffic(fabric);
    TreeLoads flows(fabric);
    Tree tree(fabric.switches.size());
    for (EndpointId host : fabric.hosts()) {
      read_tree(fabric, tables, fabric.endpoints[host].targets.first, tree);
      flows.follow_like_last(tree);
      traffic.add(tree, flows, 1);
    }
    EXPECT_EQ(loads_in(fabric, traffic), expected);
  }
}

// Five uplinks: twins whose last block overlaps the first.
TEST(Shortcuts, TwinsTakeTheChannelsThatEachWouldTakeAlone) {
  const Fabric fabric = load_routable_fabric("fattree:k=10");
  ChannelLoads traffic(fabric);
  Random random(1);
  for (ChannelId channel : fabric.channels.ids()) traffic.add(channel, random.below(6));
  ChoiceGrower grower(fabric, shortest_choices(fabric));
  Tree tree(fabric.switches.size());
  for (SwitchId home : fabric.switches.ids()) {
    grower.aim_at(home);
    grower.grow(traffic, tree);
    const Distances distances = distances_from(fabric, {home});
    IdVector<SwitchId, float> cost(fabric.switches.size());
    for (SwitchId at : std::span(distances.nearest_first).subspan(1)) {
      std::pair best(1e30F, no_id<ChannelId>);
      for (ChannelId channel : fabric.leaving(at)) {
        const SwitchId to = fabric.channels[channel].to;
        if (distances.hops[to] < distances.hops[at]) best = std::min(best, {cost[to] + traffic.cost(channel), channel});
      }
      cost[at] = best.first;
      ASSERT_EQ(tree[at], best.second);
    }
  }
}

TEST(Shortcuts, APatchFillsOnlyTheHolesAndAccountsForTheirRoutes) {
  unsigned patched = 0;
  for (const char* spec : shortcut_specs) {
    const Fabric fabric = shuffled(spec);
    const Routing routing = routed(fabric, "weave", 1).routing;
    const TurnOrder order{one_lane(fabric), routing.backbone, BufferRanks(routing.ranks.begin(), routing.ranks.end())};
    Random random(1);
    for (EndpointId host : fabric.hosts()) {
      const TargetId target = fabric.endpoints[host].targets.first;
      ForwardingTables tables = routing.tables;
      for (int holes = 0; holes < 3; ++holes)
        tables.set(SwitchId{random.below(fabric.switches.size())}, target, no_route);
      ChannelLoads traffic = traffic_of(fabric, tables);
      Tree holed(fabric.switches.size());
      read_tree(fabric, tables, target, holed);
      Tree tree = holed;
      const auto resumed = mend_locally(fabric, order, traffic, fabric.home(target), tree);
      if (!resumed) continue;
      ++patched;
      for (SwitchId at : tree.ids()) {
        if (at == fabric.home(target)) continue;
        ASSERT_NE(tree[at], no_id<ChannelId>);
        ASSERT_TRUE(holed[at] == no_id<ChannelId> || holed[at] == tree[at]);
        const ChannelId next = tree[fabric.channels[tree[at]].to];
        ASSERT_TRUE(next == no_id<ChannelId> || order.rank(tree[at], 0) < order.rank(next, 0));
      }
      add_resumed(fabric, tree, *resumed, traffic);
      write_tree(fabric, tree, target, tables);
      ASSERT_EQ(loads_in(fabric, traffic), loads_in(fabric, traffic_of(fabric, tables)));
    }
  }
  EXPECT_GT(patched, 300U);
}

}  // namespace
}  // namespace weft::test
