#include <fmt/format.h>
#include <gmock/gmock.h>

#include <weft/threads.hpp>
#include "sim/stats/statistics.hpp"
#include "support/command.hpp"
#include "support/fabrics.hpp"
#include "support/runs.hpp"

namespace weft::test {
namespace {

sim::Pattern traffic_on(const Experiment& experiment, const std::string& name, std::uint64_t seed = 1) {
  return sim::make_pattern(name, {.fabric = experiment.fabric,
                                  .shape = experiment.shape,
                                  .hosts = sim::hosts_in_shape_order(experiment.fabric, experiment.shape),
                                  .seed = seed});
}

double bottleneck_of(const Experiment& experiment, const std::string& traffic, std::uint64_t seed = 1) {
  return sim::bottleneck_load(experiment.scenario, traffic_on(experiment, traffic, seed)).value_or(0);
}

TEST(Statistics, APatternsSharesAreWhatItDraws) {
  const Experiment experiment = experiment_for("dragonfly:a=2,h=1,p=3", "minimal");
  for (const char* name : {"uniform", "adv+1", "hotspot", "hotspot:hosts=5,share=0.6", "local", "local:share=0.3",
                           "shuffle", "2*local/hotspot/permutation"}) {
    const sim::Pattern pattern = traffic_on(experiment, name);
    Random random(1);
    for (EndpointId from : experiment.fabric.hosts()) {
      if (!pattern.sends[from]) continue;
      IdVector<EndpointId, double> drawn(experiment.fabric.host_count);
      for (unsigned n = 0; n < 20'000; ++n) drawn[pattern.destination(from, random)] += 1.0 / 20'000;
      for (EndpointId to : drawn.ids()) EXPECT_NEAR(drawn[to], pattern.share(from, to), 0.015) << name;
    }
  }
}

TEST(Statistics, TheBottleneckIsTheAnalyticOne) {
  for (const char* routing : {"minimal", "dla"}) {
    const Experiment experiment = experiment_for("dragonfly:a=4,h=1,p=5", routing);
    EXPECT_NEAR(bottleneck_of(experiment, "uniform"), 99.0 / 400, 1e-9);
    EXPECT_NEAR(bottleneck_of(experiment, "adv+1"), 1.0 / 20, 1e-9);
  }
  EXPECT_NEAR(bottleneck_of(experiment_for("torus:8,cables=2", "minimal"), "tornado"), 2.0 / 3, 1e-9);
}

TEST(Statistics, NoRunIsSteadyAboveItsCeiling) {
  const Experiment experiment = experiment_for("dragonfly:a=5,h=2,p=2,g=10", "minimal");
  EXPECT_EQ(run_point(experiment, "permutation", 0.27, 30'000, 60'000, 6).state, sim::State::saturated);
  const Experiment reference = experiment_for("dragonfly:a=4,h=1,p=5", "amlr");
  const Experiment valiant = experiment_for("dragonfly:a=4,h=1,p=5", "valiant");
  for (std::uint64_t seed = 1; seed <= case_count("WEFT_SEEDS", 6); ++seed) {
    for (std::uint64_t cycles : {5000U, 20'000U, 60'000U, 200'000U}) {
      const auto state = [&](const Experiment& each, const char* traffic, double ceiling) {
        return run_point(each, traffic, 1.03 * ceiling, cycles / 2, cycles, seed).state;
      };
      EXPECT_NE(state(reference, "uniform", 99.0 / 400), sim::State::steady) << seed << ' ' << cycles;
      EXPECT_NE(state(reference, "adv+1", 5.0 / 40), sim::State::steady) << seed << ' ' << cycles;
      EXPECT_NE(state(valiant, "adv+1", 3.0 / 40), sim::State::steady) << seed << ' ' << cycles;
    }
  }
}

// The long-run mean is that of all seeds' longest runs.
TEST(Statistics, IntervalsCoverTheLongRunMean) {
  const unsigned seeds = case_count("WEFT_SEEDS", 6);
  for (const auto& [routing, changes, traffic, saturation] :
       {std::tuple("minimal", "", "adv+1", 1.0 / 8),
        {"dla", "virtual_output_queues=no speedup=1", "uniform", 0.48},
        {"ugal-l", "ugal_threshold=0.2 ugal_samples=3", "adv+1", 3.0 / 8}}) {
    const Experiment experiment = experiment_for("dragonfly:a=4,h=1,p=2", routing, "ib", changes);
    for (double share : {0.6, 0.95}) {
      const std::array lengths{20'000U, 60'000U, 200'000U, 1'000'000U};
      std::vector<sim::Point> runs(lengths.size() * seeds);
      parallel_for(runs.size(), [&, name = traffic, load = share * saturation](std::size_t i) {
        runs[i] = run_point(experiment, name, load, lengths.at(i / seeds) / 2, lengths.at(i / seeds), i);
      });
      double mean = 0;
      for (const sim::Point& run : std::span(runs).last(seeds)) mean += run.latency_mean / seeds;
      std::erase_if(runs, [](const sim::Point& run) { return !run.has_latency_interval; });
      const auto covers = [&](const sim::Point& run) {
        return std::abs(run.latency_mean - mean) <= run.latency_margin;
      };
      const auto covering = static_cast<std::size_t>(std::ranges::count_if(runs, covers));
      fmt::print("{} at {}: {} of {} intervals cover it\n", routing, share, covering, runs.size());
      EXPECT_GE(10 * covering, 9 * runs.size());
      EXPECT_GE(runs.size(), share < 0.9 ? seeds : 0);
    }
  }
}

TEST(Statistics, TheCommandSaysWhatItUsedAndWhatItCannotTell) {
  const Sandbox sandbox;
  EXPECT_EQ(number_at(sandbox.run("weft sim mesh:3x3 --cycles 2000 --load 0.1 --json").out, "/points/0/warmup"), 1000);
  EXPECT_THAT(sandbox.run("weft sim dragonfly:a=4,h=1,p=5 --cycles 20000 --load 0.235").out,
              testing::AllOf(testing::HasSubstr("too short to tell"), testing::HasSubstr("5 groups of 4")));
  const std::string mixed = sandbox.run("weft sim dragonfly:a=4,h=2,p=2 --traffic 'local/adv+1' --load 0.8 --json").out;
  EXPECT_EQ(json_at(mixed, "/points/0/classes/1/name"), "\"adv+1\"");
  EXPECT_NEAR(number_at(mixed, "/points/0/classes/1/accepted"), 1.0 / 8, 0.01);
}

TEST(Statistics, ASweepSearchesForSaturation) {
  const Sandbox sandbox;
  write_text(sandbox / "s",
             "fabric = dragonfly:a=2,h=1,p=3\nrouting = minimal ugal-l\nbaseline = minimal\n"
             "traffic = adv+1\nload = 0.1 0.5 1\nseed = 1:3\ncycles = 600000\n");
  const std::string json = sandbox.run("weft sweep s -o out --json").out;
  EXPECT_NEAR(number_at(json, "/curves/0/saturation"), 1.0 / 6, 0.01);
  EXPECT_GT(number_at(json, "/curves/0/saturation_ci95"), 0);
  EXPECT_NEAR(number_at(json, "/curves/1/saturation_gain"), 0.5, 0.1);
  EXPECT_GT(number_at(json, "/curves/1/saturation_gain_ci95"), 0);
}

TEST(Statistics, ARunThatFindsItsOwnLengthReportsWhatIsSustained) {
  // The first falls from its early peak, and the second carries more than it is offered while it clears its backlog.
  for (const auto& [routing, traffic, load] : {std::tuple("ecube", "uniform", 1.0), {"minimal+fecn", "hotspot", 0.5}}) {
    const Experiment experiment = experiment_for(load == 1 ? "torus:16x16" : "dragonfly:a=5,h=2,p=2,g=10", routing);
    const sim::Point found =
        run_workload(experiment, {.traffic = traffic, .loads = {load}, .finds_ceiling = false}).points.front();
    EXPECT_TRUE(found.is_sustained) << routing;
    EXPECT_NEAR(run_point(experiment, traffic, load, 4 * found.warmup, found.cycles).accepted, found.accepted,
                0.03 * found.accepted)
        << routing;
  }
}

TEST(Fecn, FreesTheVictimsOfAHotSpotAndLeavesUniformTrafficAlone) {
  const std::array shapes{"a=5,h=4,p=3", "a=8,h=4,p=4", "a=10,h=5,p=5"};
  for (const char* shape : std::span(shapes).first(case_count("WEFT_FECN_SHAPES", 1))) {
    for (const auto& [traffic, load, least] :
         {std::tuple("hotspot", 0.5, 2.0), {"uniform", 0.5, 0.95}, {"uniform", 1.0, 0.95}}) {
      const Workload workload{.traffic = traffic, .loads = {load}, .finds_ceiling = false};
      const auto carried = [&](const char* routing) {
        return run_workload(experiment_for(std::string("dragonfly:") + shape, routing), workload).throughput();
      };
      const double ratio = carried("minimal+fecn") / carried("minimal");
      fmt::print("{} {} at {}: {:.3f}\n", shape, traffic, load, ratio);
      EXPECT_GE(ratio, least) << shape << ' ' << traffic;
    }
  }
}

TEST(Fecn, LeavesASmallFabricAloneAtFullLoad) {
  const auto carried = [](const char* routing) {
    return run_point(experiment_for("dragonfly:a=5,h=2,p=2,g=10", routing), "uniform", 1, 1'500'000, 500'000).accepted;
  };
  EXPECT_GE(carried("minimal+fecn"), 0.95 * carried("minimal"));
}

TEST(Amlr, DoesNotThrottleUniformTraffic) {
  const std::array shapes{"a=3,h=3,p=3", "a=5,h=2,p=2,g=10", "a=8,h=2,p=2", "a=5,h=4,p=3", "a=7,h=3,p=4,g=11"};
  for (const char* shape : std::span(shapes).first(case_count("WEFT_AMLR_SHAPES", 1))) {
    const auto carried = [&](const char* routing, const char* traffic) {
      const Experiment experiment = experiment_for(std::string("dragonfly:") + shape, routing);
      return run_point(experiment, traffic, 1, 400'000, 200'000).accepted;
    };
    for (const auto& [traffic, least] : {std::pair("uniform", 0.95), {"adv+1", 1.87}, {"hotspot", 1.13}}) {
      const double ratio = carried("amlr", traffic) / carried("minimal", traffic);
      fmt::print("{} {}: {:.3f}\n", shape, traffic, ratio);
      EXPECT_GE(ratio, least) << shape << ' ' << traffic;
    }
  }
}

}  // namespace
}  // namespace weft::test
