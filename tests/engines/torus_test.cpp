#include <gmock/gmock.h>

#include <weft/verify.hpp>

#include "support/fabrics.hpp"

namespace weft::test {
namespace {

TEST(Ecube, IsMinimalAndReplySafeWithOneSlBitForEachLongRing) {
  for (const auto& [spec, vls, sls] : {std::tuple("torus:8x8x8,p=2", 2U, 8U),
                                       {"torus:7x5", 2, 4},
                                       {"torus:6x4x3x2", 2, 2},
                                       {"torus:5x5x5x5", 2, 16},
                                       {"torus:4x4x4", 1, 1},
                                       {"torus:3x2", 1, 1},
                                       {"mesh:6x5x2", 1, 1},
                                       {"torus:10", 2, 2}}) {
    const Verdict verdict = routed(shuffled(spec), "ecube", vls, sls).verdict;
    const Loads loads = loads_under(shuffled(spec), "ecube", vls, sls);
    EXPECT_TRUE(verdict.fit_to_install() && verdict.reply_safe()) << spec;
    EXPECT_EQ(std::tuple(verdict.vls, verdict.sls, loads.stretch), std::tuple(vls, sls, 1.0)) << spec;
    EXPECT_LE(loads.max_load, 2304U) << spec;
  }
}

TEST(Ecube, LoopsOnOneLaneFromRadixFive) {
  for (const auto& [spec, safe] : {std::pair("torus:4x4", true), {"torus:5x5", false}, {"torus:8", false}}) {
    const Fabric fabric = shuffled(spec);
    EXPECT_EQ(safe_on_one_lane(fabric, routed(fabric, "ecube").routing.tables), safe) << spec;
  }
}

TEST(Ecube, SharesParallelCablesEvenly) {
  EXPECT_EQ(loads_under(shuffled("torus:5x5,p=2,cables=2"), "ecube").max_load * 2,
            loads_under(shuffled("torus:5x5,p=2"), "ecube").max_load);
}

TEST(Ecube, RefusesABudgetThatWouldFoldItsLanes) {
  EXPECT_THAT(error_of<Refusal>([] { routed(fabric_of("torus:5x5x5"), "ecube", 2, 4); }),
              testing::HasSubstr("needs 2 VLs and 8 SLs"));
}

TEST(Flexible, ReachesTheLoadOfRingsWithTheirBansApart) {
  // Each ring of k has k/2 - 1 switches on one side of its busiest link, and k/2 on the other.
  for (const auto& [spec, most] : {std::pair("torus:8x8", 3U * 4 * 8),
                                   {"torus:16x16", 7U * 8 * 16},
                                   {"torus:5x5x5", 2U * 2 * 25},
                                   {"torus:8x8x8", 3U * 4 * 64}}) {
    const Fabric fabric = shuffled(spec);
    const CheckedRouting checked = routed(fabric, "flexible");
    EXPECT_TRUE(checked.verdict.fit_to_install() && checked.verdict.vls == 1) << spec;
    EXPECT_LE(loads_of(fabric, checked.routing).max_load, most) << spec;
  }
  for (const char* spec : {"torus:2x7", "torus:3x4x5,cables=2", "mesh:4x5", "torus:9,p=2,lmc=1"}) {
    for (double dead : {0.0, 0.08})
      EXPECT_TRUE(routed(shuffled(spec, 2, dead), "flexible").verdict.fit_to_install()) << spec << dead;
  }
}

TEST(Flexible, BeatsUpdownWithEitherTree) {
  for (const char* spec : {"torus:8x8,p=2", "torus:6x6", "torus:5x5x5"}) {
    const Fabric fabric = shuffled(spec);
    for (TreeSearch tree : {TreeSearch::breadth_first, TreeSearch::depth_first}) {
      const CheckedRouting made = route_and_check(fabric, {"updown", {1, 1, 1, tree}});
      const Verdict& updown = made.verdict;
      EXPECT_TRUE(updown.fit_to_install());
      EXPECT_LT(loads_under(fabric, "flexible", 1, 1).max_load, loads_of(fabric, made.routing).max_load) << spec;
    }
  }
}

TEST(Auto, TakesTheEngineThatShapeAndBudgetCallFor) {
  for (const auto& [spec, vls, sls, engine] : {std::tuple("dragonfly:a=4,h=2,p=2", 4U, 16U, "dla"),
                                               {"random:switches=24,degree=6", 4, 16, "weave"},
                                               {"torus:6x6", 2, 4, "weave"},
                                               {"mesh:6x6", 2, 4, "ecube"},
                                               {"torus:6x6", 4, 1, "weave"},
                                               {"fattree:k=4", 4, 16, "weave"}}) {
    const CheckedRouting checked = routed(shuffled(spec), "auto", vls, sls);
    EXPECT_EQ(checked.routing.engine, engine) << spec;
    EXPECT_TRUE(checked.verdict.mixed_sl_safe());
  }
  EXPECT_EQ(routed(shuffled("fattree:k=8", 1, 0.03)).verdict.vls, 1U);
}

}  // namespace
}  // namespace weft::test
