// The suite that every registered engine goes through.

#include <gtest/gtest.h>

#include "support/fabrics.hpp"
#include "support/naive_check.hpp"
#include "support/parallel.hpp"

namespace weft::test {
namespace {

std::vector<Fabric> sample_fabrics() {
  std::vector<Fabric> fabrics;
  for (const char* spec :
       {"dragonfly:a=3,h=2,p=1", "dragonfly:a=4,h=1,p=1,g=3,lmc=1", "torus:5x4", "torus:6x2,cables=2,lmc=1",
        "mesh:3x3x2", "fattree:k=4", "hyperx:4x3", "dragonfly+:leaves=2,spines=2,p=1,h=2"}) {
    fabrics.push_back(shuffled(spec));
    fabrics.push_back(shuffled(spec, 2, 0.05));
    fabrics.push_back(shuffled(spec, 3, 0.03, 1));
  }
  for (std::uint64_t seed = 0; seed < 60; ++seed) fabrics.push_back(odd_fabric(seed));
  return fabrics;
}

std::optional<CheckedRouting> unless_refused(const Fabric& fabric, const std::string& engine, unsigned vls,
                                             unsigned sls) {
  try {
    return routed(fabric, engine, vls, sls);
  } catch (const Refusal&) {
    if (engine == "auto" || engine == "weave") throw;
    return std::nullopt;
  }
}

class EveryEngine : public testing::TestWithParam<std::string> {};

TEST_P(EveryEngine, IsSafeWithinItsBudgetOrRefuses) {
  unsigned sample = 0;
  unsigned accepted = 0;
  for (const Fabric& fabric : sample_fabrics()) {
    SCOPED_TRACE(sample);
    const auto [vls, sls] =
        std::array{std::pair(4U, 16U), std::pair(3U, 16U), std::pair(2U, 4U), std::pair(8U, 1U), std::pair(1U, 1U)}.at(
            sample++ % 5);
    const auto checked = unless_refused(fabric, GetParam(), vls, sls);
    if (!checked) continue;
    ++accepted;
    expect_naive_checker_agrees(fabric, checked->routing, checked->verdict);
    EXPECT_EQ(checked->verdict.reach.lost_pairs + checked->verdict.reach.lost_other_pairs, 0U);
    EXPECT_TRUE(checked->verdict.fit_to_install() || GetParam() == "minhop");
    EXPECT_TRUE(checked->verdict.reply_safe() || GetParam() != "auto");
    EXPECT_LE(checked->routing.lanes.vl_span(), vls);
    EXPECT_LT(checked->routing.sls.highest(), sls);
  }
  EXPECT_GE(accepted, 3U);
}

TEST_P(EveryEngine, GivesTheSameTablesOnAnyNumberOfThreads) {
  unsigned compared = 0;
  for (const char* spec : {"dragonfly:a=6,h=2,p=2", "torus:6x4x3,p=2"}) {
    const Fabric fabric = shuffled(spec);
    std::optional<CheckedRouting> one;
    std::optional<CheckedRouting> several;
    with_threads(1, [&] { one = unless_refused(fabric, GetParam(), 4, 16); });
    with_threads(3, [&] { several = unless_refused(fabric, GetParam(), 4, 16); });
    if (!one) continue;
    ++compared;
    EXPECT_TRUE(one->routing.tables == several->routing.tables && one->routing.sls == several->routing.sls) << spec;
  }
  EXPECT_GT(compared, 0U);
}

INSTANTIATE_TEST_SUITE_P(Registry, EveryEngine, testing::ValuesIn(engine_names()),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace weft::test
