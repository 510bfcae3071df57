#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include <weft/report.hpp>

#include <weft/threads.hpp>
#include "change/stager.hpp"
#include "routing/carry_over.hpp"
#include "support/fabrics.hpp"
#include "support/naive_check.hpp"

namespace weft::test {
namespace {

using HostPairs = std::set<std::pair<EndpointId, EndpointId>>;

HostPairs pairs_delivered(const Fabric& fabric, const Routing& routing) {
  HostPairs pairs;
  for (EndpointId source : fabric.hosts()) {
    for (EndpointId destination : fabric.hosts()) {
      const TargetId target = fabric.endpoints[destination].targets.first;
      if (source != destination && !trace(fabric, routing, source, target, routing.sls.sl(source, target)).loss)
        pairs.emplace(source, destination);
    }
  }
  return pairs;
}

Routing some_mix(const Fabric& fabric, const Routing& one, const Routing& other, Random& random) {
  const auto either = [&]() -> const Routing& { return random.below(2) == 0 ? one : other; };
  Routing mixed{"", ForwardingTables(fabric), either().sls};
  for (SwitchId at : fabric.switches.ids()) {
    for (TargetId target : fabric.owner.ids()) mixed.tables.set(at, target, either().tables.port(at, target));
    each_turn(fabric, at, [&](Port in, const Channel& out) {
      mixed.lanes.set_turn(fabric, at, in, out.from_port, either().lanes.at_turn(at, in, out.from_port));
    });
  }
  return mixed;
}

// By the naive checker, and by following packets through mixes drawn at random.
void expect_plan_holds(const Fabric& fabric, const Routing& held, const Update& update) {
  const HostPairs at_last = pairs_delivered(fabric, update.stages.back().routing());
  HostPairs promised = pairs_delivered(fabric, held);
  std::erase_if(promised, [&](const auto& pair) { return !at_last.contains(pair); });
  for (const auto& [destination, sources] : update.verdict.dropped()) {
    for (EndpointId source : sources) promised.erase({source, destination});
  }
  Random random(1);
  const Routing* before = &held;
  std::size_t step = 0;
  for (const Proven<Stage>& stage : update.stages) {
    if (update.verdict.steps()[step++].covers == every_use)
      EXPECT_TRUE(naive_transition_is_safe(fabric, *before, fabric, stage.routing()));
    const Routing mixed = some_mix(fabric, *before, stage.routing(), random);
    const Verdict verdict = check(fabric, mixed);
    EXPECT_TRUE(verdict.deadlock_free() && verdict.reach.forwarding_loop_pairs == 0);
    const HostPairs delivered = pairs_delivered(fabric, mixed);
    EXPECT_TRUE(std::includes(delivered.begin(), delivered.end(), promised.begin(), promised.end()));
    before = &stage.routing();
  }
}

TEST(Update, EveryMixOnTheWayBetweenUnrelatedRoutingsIsSafe) {
  const unsigned cases = case_count("WEFT_UPDATES", 24);
  parallel_for(cases, [&](std::size_t seed) {
    Random random(seed);
    const char* spec =
        std::array{"torus:5x3", "dragonfly:a=3,h=1,p=1", "fattree:k=4", "random:switches=14,degree=3"}.at(seed % 4);
    const Fabric fabric = seed % 5 == 4 ? odd_fabric(seed) : shuffled(spec, seed, seed % 3 == 0 ? 0.1 : 0);
    SCOPED_TRACE(fmt::format("{} seed {}", spec, seed));
    const auto any_routing = [&] {
      const char* engine = std::array{"auto", "weave", "updown", "flexible"}.at(random.below(4));
      return route_and_check(
                 fabric, {.engine = engine, .options = {1 + random.below(4), 16, random.next()}, .traffic = {false}})
          .routing;
    };
    const Routing before = any_routing();
    const Routing after = any_routing();
    const Update update = plan_update(fabric, before, after);
    EXPECT_TRUE(update.stages.back().routing().tables == after.tables);
    EXPECT_TRUE(update.verdict.steps().back().covers.switches && update.verdict.steps().back().covers.multicast);
    expect_plan_holds(fabric, before, update);
    EXPECT_TRUE(update.verdict.hitless());
  });
}

TEST(Update, RepairsAndReturnsDropNoWorkingPair) {
  for (const char* spec : {"torus:5x5", "dragonfly:a=3,h=1,p=1", "fattree:k=4"}) {
    const Fabric whole = shuffled(spec);
    Fabric fabric = whole;
    Routing routing = routed(fabric).routing;
    for (std::uint32_t step = 1; step <= 6; ++step) {
      SCOPED_TRACE(fmt::format("{} step {}", spec, step));
      Fabric next = step % 3 == 0 ? whole : unplugged(fabric, ChannelId{5 * step});
      const Routing held = carry_over(fabric, routing, next).routing;
      routing = reroute(next, {}, fabric, routing).routing;
      const Update update = plan_update(next, held, routing);
      EXPECT_TRUE(update.verdict.hitless());
      EXPECT_EQ(update.verdict.steps().back().waiting_pairs, 0U);
      EXPECT_EQ(update.verdict.steps().front().waiting_pairs,
                pairs_delivered(next, routing).size() - pairs_delivered(next, update.stages.front().routing()).size());
      expect_plan_holds(next, held, update);
      fabric = std::move(next);
    }
  }
}

TEST(Update, TheLastResortDropsPairsAndNamesThem) {
  const Fabric fabric = shuffled("torus:5x5");
  const Routing before = routed(fabric, "updown").routing;
  const Routing after = route_and_check(fabric, {"weave", {1, 1, 5}}).routing;
  Stager stager(fabric, before, after, {});
  ASSERT_FALSE(stager.finish(Stager::MayChange::everything));
  ASSERT_TRUE(stager.finish(Stager::MayChange::everything_and_drop));
  const Update update = prove_update(fabric, before, stager.stages());
  EXPECT_TRUE(update.verdict.proven());
  EXPECT_GT(update.verdict.dropped_pairs(), 0U);
  expect_plan_holds(fabric, before, update);
  const Cutover cutover{assess_saved({fabric, before}),
                        assess_saved({fabric, after}),
                        {},
                        update,
                        std::vector<Change>(update.stages.size()),
                        cost_of(update.stages)};
  // The command then exits with 1.
  EXPECT_FALSE(document_of(cutover).passes);
  EXPECT_TRUE(document_of(cutover).headline.starts_with("NOT HITLESS"));
}

TEST(Update, TheCheckerRefutesAJumpAndCountsWhatAStageDrops) {
  const Fabric fabric = fabric_of("torus:6x6");
  const Routing before = routed(fabric, "updown").routing;
  EXPECT_FALSE(UpdateVerdict{}.proven() || check_update(fabric, before, {}).hitless());
  for (const Uses covers : {every_use, Uses{}})
    EXPECT_FALSE(check_update(fabric, before, std::vector{Stage{routed(fabric, "weave", 1).routing, covers}}).proven());

  Routing holed = before;
  holed.tables.set(fabric.home(TargetId{}), TargetId{}, no_route);
  const UpdateVerdict verdict = check_update(fabric, before, std::vector{Stage{holed}, Stage{before}});
  EXPECT_TRUE(verdict.proven() && !verdict.hitless());
  EXPECT_EQ(verdict.dropped_pairs(), 35U);
}

TEST(Update, TheCheckerFindsPacketsThatCircleWhereNoLoopIsCovered) {
  const Fabric ring = fabric_of("torus:5");
  const Routing before = shortest_routing(ring);
  Routing after = before;
  // The switch two hops from switch 0 and its neighbour on the way swap directions, for that switch's own LID.
  const TargetId target = ring.endpoints[ring.switches[SwitchId{}].self].targets.first;
  const Channel& second = ring.channels[next_channel(ring, before.tables, SwitchId{2}, target)];
  after.tables.set(second.to, target, second.to_port);
  for (ChannelId out : ring.leaving(SwitchId{2})) {
    if (ring.heads[out] != second.to) after.tables.set(SwitchId{2}, target, ring.exit_ports[out]);
  }
  const UpdateVerdict verdict = check_update(ring, before, std::vector{Stage{after, {}}});
  EXPECT_EQ(verdict.steps().at(0).circling_lids, 1U);
  EXPECT_FALSE(verdict.proven());
}

TEST(Update, SaysWhenTheOldLoopEndsAndRefusesANewOne) {
  const Fabric fabric = fabric_of("torus:6x6");
  const Routing looping = shortest_routing(fabric);
  const Routing safe = routed(fabric, "updown").routing;
  const Update update = plan_update(fabric, looping, safe);
  const std::size_t end = update.verdict.old_loop_ends();
  ASSERT_GE(end, 1U);
  EXPECT_TRUE(check(fabric, update.stages.at(end - 1).routing()).deadlock_free());
  EXPECT_FALSE(check(fabric, end == 1 ? looping : update.stages.at(end - 2).routing()).deadlock_free());
  for (const Routing* from : {&safe, &looping})
    EXPECT_THAT(error_of<Refusal>([&] { plan_update(fabric, *from, looping); }),
                testing::HasSubstr("has a credit loop"));
}

}  // namespace
}  // namespace weft::test
