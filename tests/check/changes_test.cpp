#include <gtest/gtest.h>

#include "check/check.hpp"
#include "routing/multicast.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

void corrupt(const Fabric& fabric, ForwardingTables& tables, Random& random) {
  const SwitchId at{random.below(fabric.switches.size())};
  const std::vector<Port> ports = connected_ports(fabric, at);
  const ChannelId channel =
      fabric.leaving(at).empty() ? no_id<ChannelId> : fabric.leaving(at)[random.below(fabric.leaving(at).size())];
  const Port port = channel == no_id<ChannelId> || random.below(4) == 0
                        ? static_cast<Port>(random.below(2) == 0 ? ports.back() : random.below(256))
                        : fabric.channels[channel].from_port;
  tables.set(at, TargetId{random.below(fabric.owner.size())}, port);
}

TEST(QuickProof, SaysWhatTheFullCheckSays) {
  unsigned unfit = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    Random random(seed);
    const Fabric fabric = seed % 2 == 0 ? odd_fabric(seed) : shuffled("dragonfly:a=3,h=1,p=1", seed);
    Routing routing = routed(fabric, seed % 6 == 0 ? "minhop" : "auto").routing;
    for (std::uint32_t faults = random.below(3); faults > 0; --faults) corrupt(fabric, routing.tables, random);
    const auto summary = [](const Verdict& verdict) {
      return std::tuple(verdict.fit_to_install(), verdict.passes(), verdict.multicast, verdict.vls,
                        verdict.reach.unreachable_pairs());
    };
    const Verdict full = check(fabric, routing);
    EXPECT_EQ(summary(check(fabric, routing, {.needs_loads = false})), summary(full)) << seed;
    unfit += full.fit_to_install() ? 0 : 1;
  }
  EXPECT_TRUE(unfit > 50 && unfit < 350) << unfit;
}

TEST(Transition, IsCalledSafeOnlyIfEveryMixIs) {
  unsigned safe = 0;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    Random random(seed);
    const Fabric fabric = shuffled(seed % 2 == 0 ? "torus:5x3" : "dragonfly:a=3,h=1,p=1", seed);
    const Routing before = routed(fabric).routing;
    Routing after = before;
    for (int changes = 0; changes < 3; ++changes) corrupt(fabric, after.tables, random);
    if (!check(fabric, after, {seed % 4 < 2, &before}).transition_loop.empty() ||
        !check(fabric, after).deadlock_free_all_lids())
      continue;
    ++safe;
    for (int mix = 0; mix < 8; ++mix) {
      Routing mixed = before;
      for (TargetId target : fabric.owner.ids()) {
        for (SwitchId at : fabric.switches.ids())
          mixed.tables.set(at, target, (random.below(2) == 0 ? before : after).tables.port(at, target));
      }
      EXPECT_TRUE(check(fabric, mixed).deadlock_free_all_lids()) << seed;
    }
  }
  EXPECT_GT(safe, 20U);
}

TEST(Transition, BetweenTwoSafeRoutingsCanLoop) {
  const Fabric fabric = fabric_of("torus:6x6");
  const Routing before = routed(fabric, "updown").routing;
  const Routing after = routed(fabric, "weave", 1).routing;
  for (bool needs_loads : {false, true}) {
    EXPECT_FALSE(check(fabric, after, {needs_loads, &before}).transition_loop.empty());
    EXPECT_TRUE(check(fabric, after, {needs_loads, &after}).transition_loop.empty());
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
