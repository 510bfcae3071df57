#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/policies/proof.hpp"
#include "support/command.hpp"
#include "support/fabrics.hpp"
#include "support/runs.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;

// Whole cycles for everything: packets of 64 flits, and 10 + 20 + 10 + 20 + 10 cycles from host to host.
constexpr const char* round_model =
    "header_bytes=0 switch_latency=20 link_latency=10 injection_latency=10 ejection_latency=10 "
    "overhead=0 host_latency=0 message_gap=0 queue_pairs=1";
constexpr double flight = 70;

sim::Point run_goal(const std::string& goal, const std::string& routing = "auto") {
  const Sandbox sandbox;
  write_text(sandbox / "s.goal", goal);
  const Experiment experiment = experiment_for("mesh:2", routing, "ib", round_model);
  return run_workload(experiment, {.traffic = "goal:" + (sandbox / "s.goal").string()}).points.front();
}

TEST(Goal, TakesTheTimeOfAHandCalculation) {
  // 5,120 ns are 1,000 cycles. A message has arrived when its last flit starts to.
  const std::string ping_pong = R"(num_ranks 2
    rank 0 {
      think: calc 5120  // before the ping
      ping: send 40960b to 1 tag 7
      pong: recv 1b from -1 tag -1 cpu 0 nic 0
      ping requires think
    }
    /* The answer is
       one flit. */
    rank 1 {
      l1: recv 40960b from 0 tag 7
      l2: calc 512
      l3: calc 512
      l4: send 1b to 0
      l2 requires l1
      l3 irequires l2
      l4 requires l3
    })";
  for (const char* routing : {"auto", "amlr"})
    EXPECT_EQ(run_goal(ping_pong, routing).completion, 1000 + (10 * 64 - 1 + flight) + 2 * 100 + flight);
  EXPECT_EQ(run_goal("num_ranks 1 rank 0 { calc 512 cpu 1 calc 1024 cpu 0 send 9b to 0 recv 9b from 0 }").completion,
            200);
}

TEST(Goal, MistakesAreNamed) {
  for (const auto& [goal, cause] :
       {std::pair("num_ranks 2\nrank 0 {\nrecv 1b from 1 tag 3\n}\nrank 1 { send 1b to 0 tag 4 }",
                  "operation 1 of rank 0"),
        {"num_ranks 1\nrank 0 { a: calc 1\na requires a }", "never ends"},
        {"num_ranks 1\nrank 0 { a: calc 1\na requires b }", ":3: no operation of this rank has the label 'b'"},
        {"num_ranks 2\nrank 0 {\nsend 1b to 2\n}", ":3: expected a rank up to 1"},
        {"num_ranks 2\nrank 0 { send 99999b to 1 }", "waits for rank 1 to receive it"},
        {"num_ranks 1\nrank 0 { calc 1 }\nrank 0 { calc 2 }", ":3: rank 0 is given twice"},
        {"num_ranks 2\nrank 0 { calc 1", "found the end of the file"}}) {
    EXPECT_THAT(error_of([text = goal] { run_goal(text); }), HasSubstr(cause));
  }
}

TEST(Collectives, TakeTheTimeOfTheirSteps) {
  const Sandbox sandbox;
  const Experiment experiment = experiment_for("dragonfly:a=1,h=0,p=8", "auto", "ib", round_model);
  const auto cycles = [&](const std::string& traffic) {
    return run_workload(experiment, {.traffic = traffic, .message_bytes = 8 * 4096})
        .points.front()
        .completion.value_or(0);
  };
  const auto step = [](double packets) { return 64 * packets - 1 + 40; };
  EXPECT_NEAR(cycles("halving-doubling"), 2 * (step(4) + step(2) + step(1)), 6);
  EXPECT_NEAR(cycles("tree-allreduce"), 6 * step(8), 6);
  for (const std::string name : {"ring-allreduce", "all-to-all"}) {
    write_text(sandbox / "jobs", "node[0000-0007] " + name);
    EXPECT_NEAR(cycles("jobs:" + (sandbox / "jobs").string()) / cycles(name), 1, 0.01) << name;
  }
  for (unsigned hosts = 2; hosts < 8; ++hosts) {
    for (const char* name : {"tree-allreduce", "halving-doubling"})
      EXPECT_TRUE(run_workload(experiment, {.traffic = name, .hosts = fmt::format("node[0001-{:04}]", hosts)})
                      .points[0]
                      .completion);
  }
}

TEST(Collectives, JobsThatShareACableSlowEachOther) {
  const Sandbox sandbox;
  write_text(sandbox / "jobs",
             "node[0000,0004] all-to-all 4000000\nnode[0001,0005] all-to-all 4000000\n"
             "node[0002-0003] tree-allreduce  # on one switch\n");
  const std::string json = sandbox.run("weft sim mesh:2,p=4 --traffic jobs:jobs --set host_latency=0 --json").out;
  EXPECT_NEAR(number_at(json, "/points/0/jobs/0/slowdown"), 2, 0.02);
  EXPECT_EQ(number_at(json, "/points/0/jobs/2/slowdown"), 1);
  const std::string large =
      "weft sim dragonfly:a=6,h=3,p=3 --routing amlr --traffic halving-doubling --json --threads ";
  EXPECT_EQ(sandbox.run(large + "1").out, sandbox.run(large + "2").out);
}

TEST(Outage, PacketsAreLostUntilTheRepairArrives) {
  for (const auto& [spec, cable] : {std::pair("torus:5x5", "s0-0:2"), {"fattree:k=4", "pod0-leaf0:3"}}) {
    const auto run = [&, name = spec, failing = cable](const char* delay) {
      const Experiment experiment =
          experiment_for(name, "auto", "ib", fmt::format("repair_delay={} stage_time=2000", delay));
      return run_workload(experiment, {.loads = {0.2}, .cycles = 400'000, .failing = failing}).points.front();
    };
    const sim::Point soon = run("20000");
    const sim::Point late = run("80000");
    EXPECT_NEAR(static_cast<double>(late.dropped) / static_cast<double>(soon.dropped), 4, 1) << spec;
    EXPECT_EQ(late.injected, late.delivered + late.dropped + late.in_flight);
    EXPECT_EQ(late.events.at(1).cycle - late.events.at(0).cycle, 80'000);
    EXPECT_TRUE(late.drained && late.deadlock.empty());
  }
}

TEST(FlowCeiling, IsTheAnalyticOne) {
  for (const auto& [spec, traffic, changes, ceiling] :
       {std::tuple("dragonfly:a=4,h=1,p=5", "uniform", "", 99.0 / 400),
        {"dragonfly:a=4,h=1,p=5", "uniform", "self_traffic=yes", 100.0 / 400},
        {"dragonfly:a=4,h=1,p=5", "adv+1", "", 5.0 / 40},
        {"dragonfly:a=8,h=1,p=4,g=5", "uniform", "", 2 * 159.0 / 1024},
        {"dragonfly:a=6,h=2,p=4", "adv+1", "", 13.0 / 48},
        {"dragonfly:a=8,h=4,p=4", "adv+1", "", 33.0 / 64},
        {"torus:10x10", "uniform", "self_traffic=yes", 8.0 / 10},
        {"torus:15", "uniform", "self_traffic=yes", 8.0 * 15 / 224},
        {"fattree:k=4,p=4", "hotspot:share=1", "", 1.0 / 31}}) {
    const auto found = ceiling_of(experiment_for(spec, "minimal", "ib", changes), {.traffic = traffic});
    ASSERT_TRUE(found);
    fmt::print("{} {}: {:.4f} to {:.4f} of it\n", spec, traffic, found->lower / ceiling, found->upper / ceiling);
    EXPECT_NEAR(found->upper / ceiling, 1.01, 0.0101) << spec << ' ' << traffic;
    EXPECT_NEAR(found->lower / ceiling, 0.99, 0.0101) << spec << ' ' << traffic;
  }
}

TEST(AnyFabric, EveryAdaptiveRoutingIsProvenAndStaysBelowTheCeiling) {
  const Sandbox sandbox;
  std::uint64_t seed = 0;
  for (const char* spec :
       {"torus:5x4", "fattree:k=4", "slimfly:q=3,p=2", "random:switches=20,degree=4", "hyperx:4x3,p=2"}) {
    write_text(sandbox / "f.net", net_text(shuffled(spec, ++seed, 0.04)));
    for (const char* routing : {"minimal", "valiant", "ugal-l", "amlr", "adaptive", "adaptive-flow"}) {
      SCOPED_TRACE(testing::Message() << spec << ' ' << routing);
      const Experiment experiment = experiment_for(sandbox / "f.net", routing, "ib", "packet_flits=4 buffer_flits=128");
      EXPECT_TRUE(is_proven(experiment));
      const Simulation run = run_workload(experiment, {.traffic = "permutation", .loads = {0.05, 1}, .cycles = 8000});
      EXPECT_EQ(run.points[0].state, sim::State::steady);
      EXPECT_NE(run.points[1].state, sim::State::deadlocked);
      EXPECT_LE(run.points[1].accepted * run.points[1].slowest_source, 1.02 * run.ceiling.value().upper);
    }
  }
}

TEST(AnyFabric, DetoursGainWhereMinimalRoutesCrowd) {
  const auto point = [](const char* spec, const char* routing, const char* traffic) {
    return run_point(experiment_for(spec, routing), traffic, 1, 30'000, 30'000);
  };
  for (const char* routing : {"valiant", "ugal-l", "amlr"})
    EXPECT_GT(point("hyperx:6x6,p=5", routing, "shift").accepted,
              1.3 * point("hyperx:6x6,p=5", "minimal", "shift").accepted)
        << routing;
  const sim::Point by_packet = point("fattree:k=8", "adaptive", "permutation");
  const sim::Point by_flow = point("fattree:k=8", "adaptive-flow", "permutation");
  EXPECT_GT(by_packet.accepted, 1.3 * by_flow.accepted);
  EXPECT_GT(by_packet.out_of_order, 0);
  EXPECT_EQ(by_flow.out_of_order, 0);
}

}  // namespace
}  // namespace weft::test
