#include <fmt/format.h>
#include <gtest/gtest.h>

#include "rig/process.hpp"
#include "support/runs.hpp"

namespace weft::test {
namespace {

using sim::State;

void expect_at_ceiling(const sim::Point& point, double ceiling) {
  // One more packet per host may straddle the window's edge.
  EXPECT_LE(point.accepted - point.accepted_margin, ceiling * 1.001);
  EXPECT_GE(point.accepted, 0.97 * ceiling);
}

sim::Point at_load(const std::string& spec, const std::string& routing, const std::string& traffic, double load = 1) {
  return run_point(experiment_for(spec, routing), traffic, load, 100'000, 200'000);
}

TEST(Ceiling, AdversarialTrafficOnMinimalRoutes) {
  // Under d3r a route's first and last hop share a lane, so the global link is not the only limit.
  EXPECT_LE(at_load("dragonfly:a=4,h=2,p=2", "d3r", "adv+1").accepted, 1.0 / 8);
  for (const char* routing : {"minimal", "dla"})
    expect_at_ceiling(at_load("dragonfly:a=4,h=2,p=2", routing, "adv+1"), 1.0 / 8);
  expect_at_ceiling(at_load("dragonfly:a=4,h=2,p=2,g=5", "minimal", "adv+2"), 2.0 / 8);
}

TEST(Ceiling, AdversarialTrafficOnDetours) {
  expect_at_ceiling(at_load("dragonfly:a=4,h=1,p=5", "valiant", "adv+1"), 3.0 / 40);
  for (const char* routing : {"ugal-l", "ugal-g", "par", "amlr"})
    expect_at_ceiling(at_load("dragonfly:a=4,h=1,p=5", routing, "adv+1"), 5.0 / 40);
}

TEST(Ceiling, UniformTrafficOnGlobalLinks) {
  expect_at_ceiling(at_load("dragonfly:a=4,h=1,p=5", "minimal", "uniform"), 99.0 / 400);
  expect_at_ceiling(
      run_point(experiment_for("dragonfly:a=4,h=1,p=5", "minimal", "booksim", "virtual_output_queues=yes"), "uniform",
                1, 5000, 5000),
      100.0 / 400);
}

TEST(Ceiling, UniformTrafficOnATorusStaysBelowIt) {
  for (const auto& [spec, ceiling] :
       {std::pair("torus:16", 8.0 / 16), {"torus:15", 8.0 * 15 / 224}, {"torus:10x10", 8.0 / 10}}) {
    const Experiment experiment =
        experiment_for(spec, "minimal", "booksim", "virtual_output_queues=yes buffer_flits=256");
    const sim::Point below = run_point(experiment, "uniform", 0.97 * ceiling, 3000, 6000);
    EXPECT_NEAR(below.accepted / ceiling, 0.97, 0.01) << spec;
    const sim::Point above = run_point(experiment, "uniform", 1.1 * ceiling, 10000, 3000);
    EXPECT_LE(above.accepted - above.accepted_margin, ceiling) << spec;
    EXPECT_EQ(above.state, State::saturated) << spec;
  }
}

TEST(Ceiling, Tornado) {
  const Experiment experiment =
      experiment_for("torus:8", "minimal", "booksim", "virtual_output_queues=yes buffer_flits=1024");
  expect_at_ceiling(run_point(experiment, "tornado", 0.33, 10'000, 40'000), 1.0 / 3);
  EXPECT_LE(run_point(experiment, "tornado", 0.5, 10'000, 10'000).accepted, 1.0 / 3);
}

TEST(Ceiling, HeadOfLineBlockingInOneCrossbar) {
  for (const auto& [ports, ceiling] : {std::pair(2, 0.75), {4, 0.6552}, {8, 0.6184}, {200, 0.586}}) {
    const Experiment fifo =
        experiment_for(fmt::format("dragonfly:a=1,h=0,p={}", ports), "auto", "booksim", "speedup=1 allocation_delay=0");
    EXPECT_NEAR(run_point(fifo, "uniform", 1, 500, 400'000 / ports).accepted, ceiling, 0.004) << ports;
  }
  const Experiment queued = experiment_for("dragonfly:a=1,h=0,p=8", "auto", "booksim", "virtual_output_queues=yes");
  EXPECT_GT(run_point(queued, "uniform", 1, 2000, 10'000).accepted, 0.97);
}

TEST(Ceiling, SourcesShareOneHostEvenly) {
  const Sandbox sandbox;
  write_text(sandbox / "pairs", "node0001 node0000\nnode0002 node0000\nnode0003 node0000\nnode0004 node0000\n");
  const sim::Point point = at_load("dragonfly:a=1,h=0,p=6", "auto", "file:" + (sandbox / "pairs").string());
  expect_at_ceiling(point, 1.0 / 4);
  EXPECT_GT(point.slowest_source, 0.99);
}

TEST(Ceiling, CreditsTakeARoundTrip) {
  // Out over 50 cycles of cable, 2 of them in the switch, and back over 50 plus 2.
  const Experiment experiment =
      experiment_for("mesh:2", "auto", "booksim", "link_latency=50 buffer_flits=26 self_traffic=no");
  expect_at_ceiling(run_point(experiment, "uniform", 1, 1000, 10'400), 26.0 / 104);
}

TEST(Ceiling, ASlowCableSetsTheRate) {
  const Experiment experiment =
      experiment_for("mesh:2", "auto", "ib", "", {.changes = {{"link", "s0:2 1000ns 1xEDR", "test"}}});
  expect_at_ceiling(run_point(experiment, "uniform", 1, 20'000, 200'000), 0.25);
  // Two switches, three cables, and 65 flits at a quarter of the rate, in cycles of 5.12 ns.
  EXPECT_NEAR(run_point(experiment, "uniform", 0.001, 0, 2'000'000).latency_p50,
              (2 * 130 + 2 * 15 + 1000) / 5.12 + 4 * 65, 4);
}

TEST(Arbitration, SharesALinkByTheWeightsOfItsLanes) {
  const Sandbox sandbox;
  // Both flows end on the link from s1 to s0, one across the dateline and one not.
  write_text(sandbox / "pairs", "node0002 node0000\nnode0001 node0006\n");
  for (const auto& [weights, share] : {std::pair("65,65", 0.5), {"195,65", 0.75}, {"65,260", 0.2}}) {
    const Experiment experiment = experiment_for("torus:7", "ecube", "ib", fmt::format("vl_weights={}", weights));
    const sim::Point point = run_point(experiment, "file:" + (sandbox / "pairs").string(), 1, 20'000, 200'000);
    for (ChannelId channel : experiment.fabric.channels.ids()) {
      if (point.channel_use(channel) < 0.9) continue;
      EXPECT_NEAR(point.use[2 * raw(channel)], share, 0.01) << weights;
    }
    EXPECT_NEAR(point.peak_use, 1, 0.01);
  }
}

}  // namespace
}  // namespace weft::test
