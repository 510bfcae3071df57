#include <gmock/gmock.h>

#include <weft/verify.hpp>

#include "engines/turns/lane_plan.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(Dragonfly, EachEngineReachesTheLoadOfDirectRoutes) {
  const Fabric fabric = shuffled("dragonfly:a=8,h=4,p=4");
  for (const auto& [engine, vls, sls, reply_safe] :
       {std::tuple("d3r", 2U, 2U, false), {"d3r3", 3, 3, false}, {"dla", 2, 1, true}}) {
    const CheckedRouting checked = routed(fabric, engine);
    const Verdict& verdict = checked.verdict;
    EXPECT_TRUE(verdict.fit_to_install()) << engine;
    EXPECT_EQ(loads_of(fabric, checked.routing).max_load, 1040U) << engine;
    EXPECT_EQ(std::tuple(verdict.vls, verdict.sls, verdict.reply_safe(), verdict.sl0_safe()),
              std::tuple(vls, sls, reply_safe, reply_safe))
        << engine;
  }
}

TEST(Dragonfly, TwoLanesSufficeAtEverySizeAndCabling) {
  for (unsigned h = 1; h <= 4; ++h) {
    for (const char* cabling : {"absolute", "relative", "circulant"}) {
      const Fabric fabric =
          shuffled("dragonfly:p=1,a=" + std::to_string(2 * h) + ",h=" + std::to_string(h) + ",cabling=" + cabling);
      for (const std::string engine : {"d3r", "dla"}) {
        const CheckedRouting checked = routed(fabric, engine, 2);
        const Verdict& verdict = checked.verdict;
        EXPECT_TRUE(verdict.fit_to_install() && verdict.vls == 2 && loads_of(fabric, checked.routing).max_hops <= 3)
            << engine << h << cabling;
        EXPECT_TRUE(engine == "d3r" || (verdict.reply_safe() && verdict.sl0_safe()));
      }
    }
  }
}

TEST(Dragonfly, OneLaneOrALaneByParityLoops) {
  const Fabric fabric = shuffled("dragonfly:a=4,h=2,p=2");
  Routing routing{"control", routed(fabric, "d3r").routing.tables};
  EXPECT_FALSE(check(fabric, routing).deadlock_free());
  routing.lanes =
      map_lanes(fabric, [](ChannelId, ChannelId) { return SlToVl::from([](unsigned sl) { return sl % 2; }); });
  const Shape shape = recognise(fabric);
  routing.sls = sls_by_switch(fabric, shape.group, [](std::uint32_t, std::uint32_t to) { return to % 2; });
  EXPECT_FALSE(check(fabric, routing).deadlock_free());
  routing.sls =
      sls_by_switch(fabric, shape.group, [](std::uint32_t from, std::uint32_t to) { return to < from ? 1 : 0; });
  const Verdict by_order = check(fabric, routing);
  EXPECT_TRUE(by_order.deadlock_free() && !by_order.reply_safe());
}

TEST(Dragonfly, SpreadsOverParallelGlobalLinksAndOverLids) {
  const Fabric fabric = shuffled("dragonfly:a=4,h=1,p=2,g=3,lmc=1");
  const CheckedRouting checked = routed(fabric, "dla");
  const Shape shape = recognise(fabric);
  for (ChannelId id : fabric.channels.ids()) {
    if (!shape.is_global(fabric.channels[id])) continue;
    EXPECT_EQ(loads_of(fabric, checked.routing).routes[id], 8U * 8 / 2);
  }
  for (EndpointId host : fabric.hosts()) {
    const IdRange<TargetId> lids = fabric.endpoints[host].targets;
    EXPECT_FALSE(std::ranges::equal(checked.routing.tables.tree(lids[0]), checked.routing.tables.tree(lids[1])));
  }
}

TEST(Dragonfly, RefusalsNameTheCauseAndAnEngineThatWorks) {
  const Fabric dragonfly = fabric_of("dragonfly:a=4,h=2,p=2");
  EXPECT_THAT(error_of<Refusal>([&] { routed(fabric_of("fattree:k=4"), "dla"); }),
              AllOf(HasSubstr("is tree"), HasSubstr("weave")));
  EXPECT_THAT(error_of<Refusal>([&] { routed(dragonfly, "d3r", 2, 1); }),
              AllOf(HasSubstr("2 SLs"), HasSubstr("engine dla")));
  EXPECT_THAT(error_of<Refusal>([&] { routed(dragonfly, "d3r3", 2); }), HasSubstr("needs 3 VLs"));
  EXPECT_THAT(error_of<Refusal>([&] { routed(dragonfly, "dla", 1); }), HasSubstr("engine weave"));
}

}  // namespace
}  // namespace weft::test
