// The suite that every registered engine goes through.

#include <gtest/gtest.h>

#include <weft/threads.hpp>
#include "support/fabrics.hpp"
#include "support/naive_check.hpp"

namespace weft::test {
namespace {

struct Sample {
  std::string spec;  // empty for an odd fabric
  Fabric fabric;
  unsigned vls;
  unsigned sls;
};

std::vector<Sample> samples() {
  constexpr std::array<std::pair<unsigned, unsigned>, 5> budgets{{{4, 16}, {3, 16}, {2, 4}, {8, 1}, {1, 1}}};
  std::vector<Sample> all;
  const auto add = [&](const char* spec, Fabric fabric) {
    const auto [vls, sls] = budgets.at(all.size() % budgets.size());
    all.push_back({spec, std::move(fabric), vls, sls});
  };
  for (const char* spec :
       {"dragonfly:a=3,h=2,p=1", "dragonfly:a=4,h=1,p=1,g=3,lmc=1", "torus:5x4", "torus:6x2,cables=2,lmc=1",
        "mesh:3x3x2", "fattree:k=4", "hyperx:4x3", "dragonfly+:leaves=2,spines=2,p=1,h=2"}) {
    add(spec, shuffled(spec));
    add(spec, shuffled(spec, 2, 0.05));
    add(spec, shuffled(spec, 3, 0.03, 1));
  }
  for (std::uint64_t seed = 0; seed < 60; ++seed) add("", odd_fabric(seed));
  return all;
}

// What the manual promises: the engine's shape, whole or lightly damaged, within its budget. Other cases may be
// refused.
bool must_route(const std::string& engine, const std::string& spec, unsigned vls, unsigned sls) {
  if (engine == "ecube") return (spec.starts_with("torus") || spec.starts_with("mesh")) && vls >= 2 && sls >= 4;
  if (engine == "dla") return spec.starts_with("dragonfly:") && vls >= 2;
  if (engine == "d3r") return spec.starts_with("dragonfly:") && vls >= 2 && sls >= 2;
  if (engine == "d3r3") return spec.starts_with("dragonfly:") && vls >= 3 && sls >= 3;
  return true;
}

std::optional<CheckedRouting> unless_refused(const Sample& sample, const std::string& engine) {
  try {
    return routed(sample.fabric, engine, sample.vls, sample.sls);
  } catch (const Refusal& refusal) {
    EXPECT_FALSE(must_route(engine, sample.spec, sample.vls, sample.sls)) << sample.spec << ": " << refusal.what();
    return std::nullopt;
  }
}

class EveryEngine : public testing::TestWithParam<std::string> {};

TEST_P(EveryEngine, IsSafeWithinItsBudgetOrRefuses) {
  unsigned number = 0;
  for (const Sample& sample : samples()) {
    SCOPED_TRACE(number++);
    const auto& [spec, fabric, vls, sls] = sample;
    const auto checked = unless_refused(sample, GetParam());
    if (!checked) continue;
    expect_naive_checker_agrees(fabric, checked->routing, checked->verdict);
    EXPECT_EQ(checked->verdict.reach.lost_pairs + checked->verdict.reach.lost_other_pairs, 0U);
    EXPECT_TRUE(checked->verdict.fit_to_install() || GetParam() == "minhop");
    EXPECT_TRUE(checked->verdict.reply_safe() || GetParam() != "auto");
    EXPECT_LE(checked->routing.lanes.vl_span(), vls);
    EXPECT_LT(checked->routing.sls.highest(), sls);
  }
}

TEST_P(EveryEngine, GivesTheSameTablesOnAnyNumberOfThreads) {
  unsigned compared = 0;
  for (const char* spec : {"dragonfly:a=6,h=2,p=2", "torus:6x4x3,p=2"}) {
    const Sample sample{spec, shuffled(spec), 4, 16};
    std::optional<CheckedRouting> one;
    std::optional<CheckedRouting> several;
    with_threads(1, [&] { one = unless_refused(sample, GetParam()); });
    with_threads(3, [&] { several = unless_refused(sample, GetParam()); });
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
