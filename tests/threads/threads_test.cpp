// Every use of threads, on inputs that take those paths. These also run under ThreadSanitizer.

#include <gtest/gtest.h>

#include <weft/pipelines.hpp>
#include <weft/verify.hpp>

#include <weft/change.hpp>
#include <weft/threads.hpp>
#include "engines/balance/balancer.hpp"
#include "support/fabrics.hpp"
#include "support/runs.hpp"

namespace weft::test {
namespace {

template <class Work>
auto on_threads(unsigned threads, Work work) {
  std::optional<decltype(work())> result;
  with_threads(threads, [&] { result.emplace(work()); });
  return std::move(result).value();
}

class LargeFabric : public testing::TestWithParam<std::tuple<const char*, double, double>> {};

// Many hosts on few switches make a fabric large at little cost.
TEST_P(LargeFabric, IsRoutedAndRepairedAlikeOnOneThreadAndTwo) {
  const auto [spec, dead, most_over_bound] = GetParam();
  const Fabric fabric = shuffled(spec, 1, dead);
  const CheckedRouting checked = on_threads(2, [&] { return routed(fabric, "auto", 2); });
  EXPECT_TRUE(checked.routing.tables == on_threads(1, [&] {
                                          return route_afresh(fabric, {"auto", {2}});
                                        }).routing.tables);
  EXPECT_TRUE(checked.verdict.fit_to_install() && checked.verdict.reply_safe());
  const Loads loads = loads_of(fabric, checked.routing);
  EXPECT_LE(loads.max_load, most_over_bound * static_cast<double>(loads.load_bound));

  const Fabric damaged = unplugged(fabric, ChannelId{5});
  const CheckedRouting repaired = reroute(damaged, {.options = {2}}, fabric, checked.routing);
  EXPECT_TRUE(repaired.verdict.fit_to_install());
  EXPECT_TRUE(check(damaged, repaired.routing).fit_to_install());
  EXPECT_LE(repaired.change.value().share_changed(), 0.02);
}

INSTANTIATE_TEST_SUITE_P(Threads, LargeFabric,
                         testing::Values(std::tuple("dragonfly+:leaves=48,spines=60,p=160,h=0", 0.0, 1.1),
                                         std::tuple("dragonfly+:leaves=48,spines=60,p=160,h=0", 0.02, 1.3),
                                         std::tuple("dragonfly:a=16,h=12,p=128,g=7", 0.0, 2.0)));

TEST(Threads, ASimulationIsTheSameOnOneAndTwo) {
  for (const char* routing : {"dla+fecn", "amlr"}) {
    const Experiment experiment = experiment_for("dragonfly:a=10,h=5,p=5", routing, "booksim");
    ASSERT_GT(experiment.scenario.network.shards.size(), 1U);
    const auto run = [&] { return run_point(experiment, "hotspot", 0.2, 100, 200); };
    EXPECT_EQ(on_threads(2, run).latency_mean, on_threads(1, run).latency_mean) << routing;
  }
}

TEST(Threads, FailuresAreTriedSideBySide) {
  const Fabric fabric = fabric_of("torus:5x4");
  const WhatIf whatif = try_failures({fabric, {}}, {.each_switch = true});
  for (const Consequence& each : whatif.worst_first) EXPECT_TRUE(each.passes && each.hosts_cut_off == 1);
  EXPECT_EQ(whatif.worst_first.size(), 20U);
}

}  // namespace
}  // namespace weft::test
