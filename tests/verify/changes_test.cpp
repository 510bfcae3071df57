#include <gtest/gtest.h>

#include <weft/routing.hpp>
#include <weft/verify.hpp>

#include "support/fabrics.hpp"

namespace weft::test {
namespace {

void corrupt(const Fabric& fabric, Routing& routing, Random& random) {
  const Channel& out = fabric.channels[ChannelId{random.below(fabric.channels.size())}];
  if (random.below(2) == 0)
    return routing.tables.set(out.from, TargetId{random.below(fabric.owner.size())}, out.from_port);
  const std::vector<Port> ports = connected_ports(fabric, out.from);
  routing.lanes.set_turn(fabric, out.from, ports[random.below(ports.size())], out.from_port,
                         SlToVl::all_on(random.below(3)));
}

TEST(Transition, IsCalledSafeOnlyIfEveryMixIs) {
  unsigned safe = 0;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    Random random(seed);
    const Fabric fabric = shuffled(seed % 2 == 0 ? "torus:5x3" : "dragonfly:a=3,h=1,p=1", seed);
    const Routing before = routed(fabric).routing;
    Routing after = before;
    for (int changes = 0; changes < 3; ++changes) corrupt(fabric, after, random);
    if (!after.sls.between.empty()) after.sls.between[random.below(after.sls.between.size())] ^= 1U;
    if (!check(fabric, after, {&before, seed % 4 < 2}).transition_safe()) continue;
    ++safe;
    const auto either = [&]() -> const Routing& { return random.below(2) == 0 ? before : after; };
    for (int mix = 0; mix < 8; ++mix) {
      Routing mixed = either();
      for (SwitchId at : fabric.switches.ids()) {
        for (TargetId target : fabric.owner.ids()) mixed.tables.set(at, target, either().tables.port(at, target));
        each_turn(fabric, at, [&](Port in, const Channel& out) {
          mixed.lanes.set_turn(fabric, at, in, out.from_port, either().lanes.at_turn(at, in, out.from_port));
        });
      }
      EXPECT_TRUE(check(fabric, mixed).deadlock_free_all_lids()) << seed;
    }
  }
  EXPECT_GT(safe, 20U);
}

// The two agree on unicast, and each tree alone is safe with it.
TEST(Transition, CoversTheOldMulticastTrees) {
  const Fabric fabric = fabric_of("torus:3");
  Routing before = shortest_routing(fabric);
  Routing after = before;
  before.backbone = {no_id<ChannelId>, fabric.leaving(SwitchId{1}).first, fabric.leaving(SwitchId{2}).first};
  after.backbone = {fabric.leaving(SwitchId{0}).first, no_id<ChannelId>, fabric.leaving(SwitchId{2})[1]};
  for (bool shortcuts : {false, true}) {
    EXPECT_TRUE(check(fabric, before, {&before, shortcuts}).transition_loop.empty());
    EXPECT_EQ(check(fabric, after, {.takes_shortcuts = shortcuts}).multicast, MulticastVerdict::safe);
    EXPECT_EQ(check(fabric, after, {&before, shortcuts}).transition_loop.size(), 3U);
  }
}

TEST(Transition, BetweenTwoSafeRoutingsCanLoop) {
  const Fabric fabric = fabric_of("torus:6x6");
  const Routing before = routed(fabric, "updown").routing;
  const Routing after = routed(fabric, "weave", 1).routing;
  for (bool shortcuts : {false, true}) {
    EXPECT_FALSE(check(fabric, after, {&before, shortcuts}).transition_loop.empty());
    EXPECT_TRUE(check(fabric, after, {&after, shortcuts}).transition_loop.empty());
  }
}

TEST(Multicast, AnArbitraryTreeClosesALoopThatTheBackboneDoesNot) {
  const Fabric fabric = fabric_of("torus:6x6");
  Routing routing = routed(fabric, "updown").routing;
  EXPECT_EQ(check(fabric, routing).multicast, MulticastVerdict::safe);
  routing.multicast = {
      group_on_backbone(fabric, routed(fabric, "weave", 1).routing.backbone, fabric.hosts().to_vector())};
  routing.multicast->front().mlid = 0xc001;
  const Verdict verdict = check(fabric, routing);
  EXPECT_TRUE(verdict.deadlock_free_all_lids());
  EXPECT_EQ(verdict.multicast, MulticastVerdict::loop);
  EXPECT_TRUE(std::any_of(verdict.loops.multicast.begin(), verdict.loops.multicast.end(),
                          [](const LoopStep& step) { return step.mlid == 0xc001; }));
  EXPECT_EQ(check(fabric, shortest_routing(fabric)).multicast, MulticastVerdict::unchecked);
}

}  // namespace
}  // namespace weft::test
