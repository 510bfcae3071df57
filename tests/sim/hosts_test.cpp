#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <sstream>

#include "support/command.hpp"
#include "support/fabrics.hpp"
#include "support/runs.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;

double nanoseconds(const Experiment& experiment, const Workload& workload) {
  return run_workload(experiment, workload).points.front().completion.value() *
         experiment.scenario.network.cycle_nanoseconds;
}

// The same in both fidelities, to within a little.
double goal_takes(const std::string& spec, const std::string& goal, const std::string& changes = "",
                  const std::string& routing = "auto") {
  const Sandbox sandbox;
  write_text(sandbox / "s.goal", goal);
  const Experiment experiment = experiment_for(spec, routing, "ib", changes);
  Workload workload{.traffic = "goal:" + (sandbox / "s.goal").string()};
  const double packets = nanoseconds(experiment, workload);
  workload.is_flow_level = true;
  EXPECT_NEAR(nanoseconds(experiment, workload) / packets, 1, 0.005) << goal;
  return packets;
}

TEST(Hosts, AMessageHasItsTrueSize) {
  const Experiment experiment = experiment_for("fattree:k=4", "auto");
  const sim::Point point = run_workload(experiment, {.traffic = "all-to-all", .message_bytes = 8}).points.front();
  const double time = point.completion.value() * experiment.scenario.network.cycle_nanoseconds;
  EXPECT_DOUBLE_EQ(payload_gigabits(experiment, point), 15 * 64 / time);
  EXPECT_EQ(point.flit_hops, 16U * (1 + 2 * 3 + 12 * 5));
  EXPECT_EQ(point.jobs.size(), 1U);
}

TEST(Hosts, FollowTheRulesOfLogGops) {
  const std::string model =
      "header_bytes=0 switch_latency=0 injection_latency=0 ejection_latency=0 queue_pairs=1 "
      "overhead=1500ns message_gap=1000ns host_latency=2500ns";
  const auto takes = [&](const std::string& ranks) {
    return goal_takes("dragonfly:a=1,h=0,p=3", "num_ranks 3\n" + ranks, model);
  };
  constexpr double one_way = 1500 + 2500 + 1000 + 1500;
  constexpr double per_byte = 0.08;
  EXPECT_NEAR(takes("rank 0 { send 8b to 1 } rank 1 { recv 8b from 0 }"), one_way, 10);
  // The adapter is busy for the gap and the bytes.
  EXPECT_NEAR(takes("rank 0 { send 60000b to 1 send 60000b to 2 } rank 1 { recv 1b from 0 } rank 2 { recv 1b from 0 }"),
              1000 + 2 * 60000 * per_byte + one_way, 15);
  // A send waits for its CPU, and not for another.
  const auto after_computing = [](const char* cpu) {
    return fmt::format("rank 0 {{ c: calc 5000 s: send 8b to 1 cpu {} s irequires c }} rank 1 {{ recv 8b from 0 }}",
                       cpu);
  };
  EXPECT_NEAR(takes(after_computing("0")), 5000 + one_way, 10);
  EXPECT_NEAR(takes(after_computing("300")), one_way, 10);
  const auto late_receive = [](int bytes) {
    return fmt::format(
        "rank 0 {{ s: send {}b to 1 tag 5000001100 c: calc 200000 c requires s }}"
        "rank 1 {{ c: calc 100000 r: recv 1b from 0 tag 5000001100 r requires c }}",
        bytes);
  };
  EXPECT_NEAR(takes(late_receive(65535)), 1500 + 200000, 10);
  EXPECT_NEAR(takes(late_receive(65536)), 100000 + 1000 + 1500 + 200000, 10);
}

TEST(Hosts, ASmallMessageDoesNotWaitForLargeOnes) {
  std::string goal = "num_ranks 8 rank 7 { r: recv 8b from 0 c: calc 10000000 c requires r } rank 0 {";
  for (int peer = 1; peer < 7; ++peer) goal += fmt::format(" send 4000000b to {}", peer);
  goal += " send 8b to 7 }";
  for (int peer = 1; peer < 7; ++peer) goal += fmt::format(" rank {} {{ recv 1b from 0 }}", peer);
  EXPECT_NEAR(goal_takes("fattree:k=4", goal), 1e7, 1e4);
}

TEST(Hosts, ARunMayTakeAnyTime) {
  EXPECT_NEAR(goal_takes("fattree:k=4,speed=4xNDR", "num_ranks 1 rank 0 { calc 1000000000000 }"), 1e12, 1);
  // The clock is turned back in the middle of the messages, and at that speed a tick is 0.64 ns.
  const auto incast_after = [](std::uint64_t wait, const char* routing) {
    std::string goal = "num_ranks 9 rank 0 {";
    for (int peer = 1; peer < 9; ++peer) goal += " recv 1b from -1";
    goal += " }";
    for (int peer = 1; peer < 9; ++peer)
      goal += fmt::format(" rank {} {{ a: calc {} b: calc {} s: send 400000b to 0 s requires b }}", peer, wait, wait);
    const Sandbox sandbox;
    write_text(sandbox / "s.goal", goal);
    return nanoseconds(experiment_for("fattree:k=4,speed=4xNDR", routing),
                       {.traffic = "goal:" + (sandbox / "s.goal").string()}) -
           2 * static_cast<double>(wait);
  };
  for (const char* routing : {"auto", "auto+fecn", "amlr"})
    EXPECT_NEAR(incast_after(687'184'000, routing) / incast_after(16'000, routing), 1, 0.01) << routing;
}

TEST(Hosts, EachNicOfARankIsARail) {
  const auto takes = [](int second) {
    return goal_takes(
        "fattree:k=4,rails=2",
        fmt::format("num_ranks 2 rank 0 {{ calc 1 nic 1 send 8000000b to 1 send 8000000b to 1 tag 1 nic {} }}"
                    "rank 1 {{ recv 1b from 0 recv 1b from 0 tag 1 }}",
                    second));
  };
  EXPECT_NEAR(takes(0) / takes(1), 2, 0.03);
}

TEST(Hosts, NamingAllServersChangesNothing) {
  const Experiment experiment = experiment_for("rails:servers=8,rails=4,k=8", "auto");
  for (const char* traffic : {"ring-allreduce", "all-to-all"})
    EXPECT_EQ(nanoseconds(experiment, {.traffic = traffic}),
              nanoseconds(experiment, {.traffic = traffic, .hosts = "node[0000-0007]"}));
}

TEST(Hosts, CollectivesUseEveryRail) {
  constexpr double bytes = 64e6;
  const Experiment experiment = experiment_for("rails:servers=8,rails=4,k=16", "auto", "ib", "host_latency=0");
  const double one_rail = bytes / 4096 * 65 * 5.12;
  for (const auto& [traffic, ranks, passes] : {std::tuple("ring-allreduce", 4U, 2 * 31.0 / 32),
                                               {"all-gather", 4, 31.0 / 32},
                                               {"reduce-scatter", 1, 7.0 / 8},
                                               {"ring-allreduce", 8, 2 * 63.0 / 64}}) {
    const Workload workload{
        .traffic = traffic, .message_bytes = static_cast<std::uint64_t>(bytes), .ranks_per_server = ranks};
    EXPECT_NEAR(nanoseconds(experiment, workload) / (passes * one_rail / 4), 1.03, 0.07) << traffic << ' ' << ranks;
  }
  // The trees take time to fill.
  EXPECT_NEAR(nanoseconds(experiment, {.traffic = "double-tree", .message_bytes = static_cast<std::uint64_t>(bytes)}) /
                  (one_rail / 4),
              2.4, 0.4);
  const auto between_rails = [&](bool crosses) {
    return run_workload(experiment, {.traffic = "all-to-all", .crosses_rails = crosses}).points.front().peak_use;
  };
  EXPECT_EQ(between_rails(false), 0);
  EXPECT_GT(between_rails(true), 0.3);
}

TEST(Hosts, RailsWorkOnEverySpec) {
  for (const char* spec :
       {"dragonfly:a=4,h=1,p=2", "dragonfly+:leaves=4,spines=2,p=3,h=1,g=3", "torus:3x3,p=4", "mesh:2x3,p=2",
        "hyperx:3x4,p=1", "fattree:k=4", "tree:hosts=28,k=12", "slimfly:q=3,p=2", "random:switches=10,degree=3,p=2"}) {
    const Fabric fabric = fabric_of(std::string(spec) + ",rails=4");
    const Servers servers = roles_of(fabric).compute;
    EXPECT_EQ(4 * servers.size(), fabric.host_count) << spec;
    EXPECT_NE(fabric.endpoints[servers[0][0]].at, fabric.endpoints[servers[0][1]].at) << spec;
  }
  EXPECT_THAT(error_of([] { fabric_of("torus:3x3,rails=2"); }), HasSubstr("9 hosts do not make up servers of 2 rails"));
}

std::map<std::uint64_t, double> measured(const std::string& file) {
  std::map<std::uint64_t, double> figures;
  std::istringstream text(read_file(file));
  for (std::string line; std::getline(text, line);) {
    std::istringstream words(line);
    if (std::uint64_t bytes = 0; words >> bytes) words >> figures[std::max<std::uint64_t>(bytes, 1)];
  }
  return figures;
}

TEST(Hosts, AgreeWithMeasuredHardware) {
  const std::optional<std::string> folder = real_fabric("../measured/");
  if (!folder) GTEST_SKIP() << "needs the measured files";
  const Experiment pair = experiment_for("dragonfly:a=1,h=0,p=2", "auto");
  const auto errors = [&](const char* file, const char* traffic, unsigned ranks, const auto& figure) {
    std::vector<double> all;
    for (const auto& [bytes, real] : measured(*folder + file)) {
      const double time = nanoseconds(pair, {.traffic = traffic, .message_bytes = bytes, .ranks_per_server = ranks});
      all.push_back(std::abs(figure(static_cast<double>(bytes), time) / real - 1));
    }
    std::ranges::sort(all);
    fmt::print("{}: {:.1f}% at the median, {:.1f}% at worst\n", file, 100 * all.at(all.size() / 2), 100 * all.back());
    return std::pair(all[all.size() / 2], all.back());
  };
  EXPECT_LT(errors("osu_latency.txt", "ping-pong", 1, [](double, double ns) { return ns / 2000; }).second, 0.15);
  EXPECT_LT(errors("osu_bw.txt", "stream", 1, [](double bytes, double ns) { return 64e3 * bytes / ns; }).second, 0.2);
  EXPECT_LT(errors("osu_mbw_mr_8_pairs.txt", "stream", 8, [](double bytes, double ns) { return 8 * 64e3 * bytes / ns; })
                .first,
            0.3);
  EXPECT_LT(errors("osu_alltoall_2x32.txt", "all-to-all", 32, [](double, double ns) { return ns / 1000; }).first, 0.3);
}

TEST(Calibrate, FindsTheHostsThatMadeTheMeasurements) {
  const Sandbox sandbox;
  const Experiment site =
      experiment_for("dragonfly:a=1,h=0,p=2,speed=4xHDR", "auto", "ib",
                     "overhead=0:300ns,8192:900ns host_latency=0:900ns,65536:3000ns adapter_gbps=120");
  std::string latencies =
      "srun: job 7 queued\r\n# OSU MPI Latency Test v7.4\r\n# Datatype: MPI_CHAR.\r\n# Size  Avg Latency(us)\r\n";
  std::string bandwidths = "# OSU MPI Bandwidth Test v7.4\n# Size  Bandwidth (MB/s)\n";
  for (std::uint64_t bytes = 1; bytes <= 1U << 20U; bytes *= 4) {
    latencies +=
        fmt::format("{} {:.2f}\r\n", bytes, nanoseconds(site, {.traffic = "ping-pong", .message_bytes = bytes}) / 2000);
    bandwidths += fmt::format(
        "{} {:.2f}\n", bytes,
        64e3 * static_cast<double>(bytes) / nanoseconds(site, {.traffic = "stream", .message_bytes = bytes}));
  }
  write_text(sandbox / "lat", latencies);
  write_text(sandbox / "bw", bandwidths);
  const std::string json = sandbox.output("weft calibrate lat bw -o site.model --json");
  EXPECT_LT(std::max(number_at(json, "/latency_error"), number_at(json, "/bandwidth_error")), 0.05);
  for (const char* traffic : {"ping-pong", "stream"}) {
    const std::string run = sandbox.output(fmt::format(
        "weft sim dragonfly:a=1,h=0,p=2,speed=4xHDR --model site.model --message-bytes 3000 --json --traffic {}",
        traffic));
    EXPECT_NEAR(
        number_at(run, "/points/0/completion_ns") / nanoseconds(site, {.traffic = traffic, .message_bytes = 3000}), 1,
        0.05);
  }
  EXPECT_THAT(sandbox.run("weft calibrate bw lat").err, HasSubstr("bw:2: expected the output of osu_latency"));
  EXPECT_THAT(sandbox.run("cat lat lat > two; weft calibrate two bw").err, HasSubstr("give the output of one run"));
}

}  // namespace
}  // namespace weft::test
