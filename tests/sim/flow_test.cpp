#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>

#include "sim/schedule/fair_share.hpp"
#include "support/command.hpp"
#include "support/fabrics.hpp"
#include "support/runs.hpp"

namespace weft::test {
namespace {

using sim::FairShare;
using testing::HasSubstr;

struct PlainFlow {
  double start;
  double left;
  std::vector<FairShare::Use> uses;
  double end = 0;
};

// Works all rates out afresh at every start and end.
void run_plainly(std::vector<PlainFlow>& flows, const std::vector<double>& capacities) {
  for (double now = 0; std::ranges::count(flows, 0, &PlainFlow::end) > 0;) {
    std::map<PlainFlow*, double> rates;
    std::vector<PlainFlow*> rising;
    double step = 1e18;
    for (PlainFlow& flow : flows) {
      if (flow.start > now + 1e-9) step = std::min(step, flow.start - now);
      if (flow.start <= now + 1e-9 && flow.end == 0) rising.push_back(&flow);
    }
    for (std::vector<double> spare = capacities; !rising.empty();) {
      std::map<std::uint32_t, double> weights;
      for (PlainFlow* flow : rising) {
        for (const auto& [link, share] : flow->uses) weights[raw(link)] += share;
      }
      double rise = 1e18;
      for (const auto& [link, weight] : weights) rise = std::min(rise, spare[link] / weight);
      for (const auto& [link, weight] : weights) spare[link] -= rise * weight;
      for (PlainFlow* flow : rising) rates[flow] += rise;
      std::erase_if(rising, [&](PlainFlow* flow) {
        return std::ranges::any_of(flow->uses, [&](FairShare::Use use) { return spare[raw(use.link)] < 1e-9; });
      });
    }
    for (const auto& [flow, rate] : rates) step = std::min(step, flow->left / rate);
    now += step;
    for (const auto& [flow, rate] : rates) flow->end = (flow->left -= rate * step) < 1e-6 ? now : 0;
  }
}

TEST(FairShare, AgreesWithWorkingEverythingOutAfresh) {
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    Random random(seed);
    FairShare fair;
    std::vector<double> capacities;
    std::vector<sim::LinkId> links(8 + random.below(40));
    for (sim::LinkId& link : links) link = fair.add_link(capacities.emplace_back(1 + random.below(3)));
    std::vector<PlainFlow> flows;
    for (double start = 0; flows.size() < 60; start += 20 * random.below(3)) {
      random.shuffle(links);
      PlainFlow& flow = flows.emplace_back(PlainFlow{start, 100.0 + random.below(400), {}});
      for (sim::LinkId link : std::span(links).first(2 + random.below(4)))
        flow.uses.push_back({link, random.below(4) == 0 ? 0.5F : 1});
    }
    std::vector<double> ends(flows.size());
    for (std::uint32_t next = 0; std::ranges::count(ends, 0) > 0;) {
      const double now = std::min(fair.next_end(), next < flows.size() ? flows[next].start : 1e18);
      while (const auto ended = fair.take_ended(now)) ends.at(*ended) = now;
      for (; next < flows.size() && flows[next].start <= now; ++next)
        fair.start(next, flows[next].left, flows[next].uses);
      fair.settle(now);
    }
    run_plainly(flows, capacities);
    for (std::size_t i = 0; i < flows.size(); ++i)
      EXPECT_NEAR((ends[i] - flows[i].start) / (flows[i].end - flows[i].start), 1, 0.02) << seed << ' ' << i;
  }
}

TEST(Flows, AreNearToPacketsForLargeMessages) {
  constexpr std::array specs{"fattree:k=6",
                             "dragonfly:a=4,h=2,p=2",
                             "tree:hosts=48,k=12,taper=2",
                             "rails:servers=16,rails=4,k=16",
                             "dragonfly+:leaves=3,spines=3,p=3,h=2,g=5",
                             "dragonfly:a=3,h=2,p=3"};
  constexpr std::array traffics{"ring-allreduce", "all-to-all",     "halving-doubling", "double-tree",
                                "all-gather",     "tree-allreduce", "ping-pong"};
  const std::size_t count = case_count("WEFT_FLOW_WORKLOADS", 100);
  std::size_t near = 0;
  for (std::uint64_t seed = 1; seed <= count; ++seed) {
    Random random(seed);
    const char* spec = specs.at(random.below(specs.size()));
    const std::string traffic = traffics.at(random.below(traffics.size()));
    const auto experiment = prepare_experiment(racked(spec, seed, seed % 2 == 0 ? 0 : 0.04), {});
    // Half of the jobs lie scattered on a part of the servers.
    std::vector<std::string> servers;
    for (const auto& server : roles_of(experiment->fabric).compute) {
      const std::string& name = experiment->fabric.nodes[experiment->fabric.endpoints[server.front()].node].name;
      if (seed % 4 < 2 || random.below(3) != 0) servers.push_back(name.substr(0, name.find(' ')));
    }
    if (seed % 4 >= 2) random.shuffle(servers);
    const std::uint64_t each = std::uint64_t{262144} << random.below(3);
    Workload workload{
        .traffic = traffic, .hosts = join(servers, ","), .message_bytes = traffic == "all-to-all" ? each : 32 * each};
    const double packets = run_workload(*experiment, workload).points.front().completion.value();
    workload.is_flow_level = true;
    const double error = run_workload(*experiment, workload).points.front().completion.value() / packets - 1;
    near += std::abs(error) <= 0.1 ? 1U : 0U;
    if (std::abs(error) > 0.05) fmt::print("{} {} {}: {:+.1f}%\n", seed, spec, traffic, 100 * error);
  }
  fmt::print("{} of {} are within 10%\n", near, count);
  EXPECT_GE(10 * near, 9 * count);
}

TEST(Flows, StayInStepWhereThePathsDifferInLatency) {
  const Sandbox sandbox;
  std::string goal = "num_ranks 128\n";
  for (unsigned rank = 0; rank < 128; ++rank) {
    goal += fmt::format("rank {} {{\nr0: calc 0\n", rank);
    for (unsigned step = 1; step < 128; ++step) {
      goal += fmt::format("s{0}: send 262144b to {1}\nr{0}: recv 262144b from {2}\ns{0} requires r{3}\n", step,
                          (rank + step) % 128, (rank + 128 - step) % 128, step - 1);
    }
    goal += "}\n";
  }
  write_text(sandbox / "s.goal", goal);
  const auto time = [&](const char* fidelity) {
    return number_at(sandbox.output(fmt::format("weft sim fattree:k=8,speed=4xHDR --traffic goal:s.goal --json "
                                                "--set link_latency=500ns --set host_latency=0 --fidelity {}",
                                                fidelity)),
                     "/points/0/jobs/0/completion_ns");
  };
  EXPECT_NEAR(time("flow") / time("packet"), 1, 0.1);
}

TEST(Flows, NameTheLinkThatHoldsAJobBack) {
  for (const bool as_flows : {false, true}) {
    const Experiment experiment = experiment_for("mesh:3,p=2", "auto");
    const Workload workload{.traffic = "stream", .hosts = "node[0000-0003]", .is_flow_level = as_flows};
    const sim::Point point = run_workload(experiment, workload).points.front();
    ASSERT_EQ(point.costly_links.size(), 1U);
    EXPECT_EQ(experiment.fabric.channels[point.costly_links[0].channel].from,
              experiment.fabric.endpoints[EndpointId{0}].at);
    EXPECT_NEAR(point.costly_links[0].cycles / point.completion.value(), 0.98, 0.02);
  }
}

TEST(Flows, FollowAdaptiveGroupsAndRefuseAPolicy) {
  const auto time = [](const char* routing, bool as_flows) {
    return run_workload(experiment_for("fattree:k=4", routing),
                        {.traffic = "stream",
                         .hosts = "node[0000,0001,0002,0003,0004,0008,0012,0006]",
                         .is_flow_level = as_flows})
        .points.front()
        .completion.value();
  };
  for (const char* routing : {"auto", "adaptive", "adaptive-flow"})
    EXPECT_NEAR(time(routing, true) / time(routing, false), 1, 0.1) << routing;
  EXPECT_LT(time("adaptive", true), 0.7 * time("auto", true));
  EXPECT_THAT(error_of<Refusal>([&] { time("amlr", true); }), HasSubstr("flows follow forwarding tables"));
}

TEST(Flows, ADyingCableDelaysTheJobByItsTimeOuts) {
  const Sandbox sandbox;
  for (const char* fidelity : {"packet", "flow"}) {
    for (const auto& [repair, timeouts] : {std::pair("100000ns", 1), {"2500000000ns", 3}}) {
      const std::string json =
          sandbox.output(fmt::format("weft sim torus:4 --traffic ring --message-bytes 8000000 --fail s0:2 --json "
                                     "--fidelity {} --set repair_delay={}",
                                     fidelity, repair));
      EXPECT_NEAR(number_at(json, "/points/0/jobs/0/delay_ns"), timeouts * 1e9, 2e6) << fidelity;
      EXPECT_GE(number_at(json, "/points/0/resent"), timeouts) << fidelity;
    }
  }
}

}  // namespace
}  // namespace weft::test
