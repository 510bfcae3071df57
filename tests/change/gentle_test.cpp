// What a plan costs.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/command.hpp"
#include "support/fabrics.hpp"
#include "support/naive_check.hpp"

namespace weft::test {
namespace {

void expect_gentle(const Fabric& whole, const Routing& first, const Fabric& fabric, const Site& site,
                   const std::string& what) {
  const Next found = next(Held{whole, first}, fabric, site);
  ASSERT_TRUE(found.plan && found.plan->verdict.hitless()) << what;
  const PlanCost cost = cost_of(found.plan->stages);
  EXPECT_LE(cost.stages.size(), 4U) << what;
  EXPECT_LE(cost.count(&PlanCost::OfStage::cuts_multicast), 2U) << what;
  EXPECT_LE(2 * cost.max_load(), 3 * std::max(loads_of(whole, first).max_load, cost.stages.back().max_load)) << what;
}

TEST(Gentle, DrainingOrLosingASwitchTakesFourStagesAtMost) {
  std::vector<Fabric> fabrics{fabric_of("fattree:k=8"), fabric_of("fattree:k=16"),
                              fabric_of("dragonfly+:leaves=8,spines=8,p=8,h=8,g=17")};
  if (const auto dgx = real_fabric("dgx-ndr.net")) fabrics.push_back(load_routable_fabric(*dgx));
  for (const Fabric& whole : fabrics) {
    const Routing first = routed(whole).routing;
    std::vector<SwitchId> switches = whole.switches.ids().to_vector();
    // Those with most children in the backbone are the hardest.
    std::ranges::stable_sort(switches, std::greater(), [&](SwitchId at) {
      return std::ranges::count_if(first.backbone,
                                   [&](ChannelId up) { return up != no_id<ChannelId> && whole.heads[up] == at; });
    });
    switches.resize(std::min<std::size_t>(switches.size(), case_count("WEFT_DEAD_SWITCHES", 3)));
    for (SwitchId at : switches) {
      const std::string name = guid_text(whole.node(at).guid);
      expect_gentle(whole, first, fabric_without(whole, {{at, 0}}), {}, whole.spec + " without " + name);
      if (whole.switches[at].hosts.empty())
        expect_gentle(whole, first, whole, {.request = {.drain = {name}}}, whole.spec + " drains " + name);
    }
  }
}

TEST(Gentle, UpDownAndAutoAreHitlesslyReachedFromEachOther) {
  constexpr std::array specs{
      "torus:6x6",   "random:switches=36,degree=4", "torus:4x4x4", "random:switches=48,degree=5",
      "torus:6x8",   "random:switches=64,degree=6", "torus:5x5x5", "random:switches=128,degree=6",
      "torus:16x16", "random:switches=256,degree=8"};
  for (std::uint64_t n = 0; n < case_count("WEFT_UNRELATED", 2); ++n) {
    const Fabric fabric = shuffled(specs.at(n % specs.size()), n + 1);
    std::array ends{routed(fabric, "updown").routing, routed(fabric, "auto", 1).routing};
    if ((n + n / specs.size()) % 2 == 1) std::swap(ends[0], ends[1]);
    const Update update = plan_update(fabric, ends[0], ends[1]);
    fmt::print("{}: {} stages\n", specs.at(n % specs.size()), update.stages.size());
    EXPECT_TRUE(update.verdict.hitless()) << n;
  }
}

TEST(Gentle, EcubeGoesRoundAnyDeadSwitchAndDropsNoPair) {
  for (const char* spec : {"torus:7", "torus:6x5", "torus:3x4x5"}) {
    const Fabric whole = shuffled(spec);
    const Routing first = routed(whole, "ecube").routing;
    for (SwitchId at : whole.switches.ids()) {
      const Fabric damaged = fabric_without(whole, {{at, 0}});
      const Next found = next(Held{whole, first}, damaged, {.request = {.engine = "ecube"}});
      ASSERT_TRUE(found.plan && found.plan->verdict.hitless()) << spec << ' ' << raw(at);
      EXPECT_LE(found.plan->stages.size(), 6U) << spec << ' ' << raw(at);
      EXPECT_EQ(found.goal.change->sl_changes, 0U);
      if (raw(at) % 16 != 0) continue;
      expect_naive_checker_agrees(damaged, found.goal.routing, found.goal.verdict);
      EXPECT_TRUE(
          next(Held{damaged, found.goal.routing}, whole, {.request = {.engine = "ecube"}}).plan->verdict.hitless());
    }
  }
}

TEST(Gentle, AnImportedRoutingKeepsWhatWorksUnlessItIsRebalanced) {
  const Fabric fabric = shuffled("fattree:k=8");
  const Routing imported{"minhop", shortest_routing(fabric).tables, {}, {}, {}, "", {}, {}, {.is_imported = true}};
  const Fabric damaged = unplugged(fabric, ChannelId{5});
  const CheckedRouting kept = next(Held{fabric, imported}, damaged).goal;
  EXPECT_EQ(kept.verdict.standing(), Standing::proven);
  EXPECT_TRUE(kept.verdict.fit_to_install());
  EXPECT_LT(kept.change->share_changed(), 0.2);
  EXPECT_GT(next(Held{fabric, imported}, damaged, {.keep = Keep::only_sls}).goal.change->share_changed(), 0.4);
}

TEST(Gentle, AnyRoutingIsExtendedToWhatHasComeOrGoneOnItsOwnLanes) {
  for (const char* engine : {"updown", "d3r", "dla"}) {
    const Fabric whole = shuffled("dragonfly:a=4,h=2,p=2");
    const Endpoint& late = whole.endpoints[EndpointId{3}];
    const Fabric earlier = fabric_without(whole, {{late.at, late.switch_port}});
    const Routing old = routed(earlier, engine).routing;
    const Routing now = extended(earlier, old, whole);
    EXPECT_TRUE(check(whole, now).passes()) << engine;
    EXPECT_EQ(change_between(whole, carry_over(earlier, old, whole), now).entries_changed, whole.switches.size());
    const Fabric damaged = unplugged(whole, ChannelId{9});
    EXPECT_TRUE(check(damaged, extended(earlier, old, damaged)).deadlock_free()) << engine;
  }
}

TEST(Gentle, TheCostIsInTheHeadlineTheJsonAndWhatIf) {
  const Sandbox sandbox;
  sandbox.output("weft route fattree:k=8 -o tree; weft route tree --from tree --drain pod4-spine0 -o drained");
  const std::string json = sandbox.output("weft update tree drained --json");
  const std::string text = sandbox.output("weft update tree drained");
  EXPECT_THAT(text.substr(0, text.find('\n')),
              testing::AllOf(testing::HasSubstr(fmt::format("it takes {:.1f} s", number_at(json, "/cost/seconds"))),
                             testing::HasSubstr("its highest max_load is " + json_at(json, "/cost/max_load"))));
  EXPECT_NEAR(number_at(json, "/cost/seconds"), 1.074 * (number_at(json, "/stages") - 1), 0.01);
  EXPECT_GE(number_at(sandbox.output("weft whatif tree --fail pod4-spine0 --json"), "/failures/0/cost/max_load"), 124);
}

}  // namespace
}  // namespace weft::test
