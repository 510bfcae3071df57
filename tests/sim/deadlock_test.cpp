#include <gmock/gmock.h>

#include <weft/analysis.hpp>

#include "rig/process.hpp"
#include "support/fabrics.hpp"
#include "support/runs.hpp"

namespace weft::test {
namespace {

void expect_closed_cycle(const Fabric& fabric, const std::vector<TracedHop>& cycle) {
  for (std::size_t i = 0; i < cycle.size(); ++i)
    EXPECT_EQ(fabric.channels[cycle[i].channel].to, fabric.channels[cycle[(i + 1) % cycle.size()].channel].from);
}

TEST(Deadlock, MinhopOnARingOfEightReallyDoes) {
  for (const char* preset : {"ib", "booksim"}) {
    const Experiment experiment = experiment_for("torus:8,p=2", "minhop", preset);
    const sim::Point point = run_point(experiment, "uniform", 1, 0, 2'000'000);
    EXPECT_EQ(point.state, sim::State::deadlocked) << preset;
    EXPECT_EQ(point.deadlock.size(), 8U);
    expect_closed_cycle(experiment.fabric, point.deadlock);
  }
}

TEST(Deadlock, IsFoundWhileTheRestKeepsMoving) {
  const Sandbox sandbox;
  std::string pairs = "node0008 node0009\n";
  for (int host = 0; host < 8; ++host)
    pairs += "node000" + std::to_string(host) + " node000" + std::to_string((host + 3) % 8) + "\n";
  write_text(sandbox / "pairs", pairs);
  const sim::Point point =
      run_point(experiment_for("torus:8x3", "minhop"), "file:" + (sandbox / "pairs").string(), 1, 0, 400'000);
  EXPECT_EQ(point.state, sim::State::deadlocked);
  EXPECT_GT(point.peak_use, 0.9);
}

// Every run also audits its packets and credits, and throws if one is lost.
TEST(Deadlock, NeverStrikesARoutingThatPasses) {
  const Sandbox sandbox;
  unsigned simulated = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const Fabric fabric = seed % 2 == 0 ? odd_fabric(seed)
                                        : shuffled(seed % 4 == 1 ? "random:switches=16,degree=4,p=2" : "torus:5x5",
                                                   seed, 0.01 * static_cast<double>(seed % 9));
    if (fabric.piece_count > 1 || fabric.host_count < 2) continue;
    write_text(sandbox / "f.net", net_text(fabric));
    const Experiment experiment = experiment_for(
        sandbox / "f.net", std::array{"auto", "weave", "updown", "flexible", "auto+fecn"}.at(seed % 5), "ib",
        seed % 3 == 0 ? "virtual_output_queues=no packet_flits=4 buffer_flits=18"
                      : "packet_flits=3 buffer_flits=16 output_queue=0");
    const sim::Point point = run_point(experiment, seed % 7 < 4 ? "uniform" : "permutation", 1, 0, 20'000, seed);
    EXPECT_NE(point.state, sim::State::deadlocked) << seed;
    EXPECT_GT(point.series.back().accepted, 0) << seed;
    EXPECT_EQ(point.injected, point.delivered + point.in_flight);
    ++simulated;
  }
  EXPECT_GT(simulated, 40U);
}

}  // namespace
}  // namespace weft::test
