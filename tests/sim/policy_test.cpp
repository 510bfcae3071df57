#include <gmock/gmock.h>

#include <weft/policy.hpp>

#include "rig/process.hpp"
#include "sim/policies/proof.hpp"
#include "support/fabrics.hpp"
#include "support/runs.hpp"
#include "verify/cycles.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;

class EveryPolicy : public testing::TestWithParam<std::string> {};

TEST_P(EveryPolicy, IsProvenAndRunsOnAnyDragonfly) {
  const Sandbox sandbox;
  std::vector<Fabric> fabrics{shuffled("dragonfly:a=4,h=2,p=1", 1, 0.04), shuffled("dragonfly:a=4,h=2,p=1", 2, 0, 1)};
  for (const char* shape :
       {"a=4,h=2,p=2", "a=4,h=3,p=1,g=3", "a=2,h=1,p=2", "a=3,h=1,p=2,g=2", "a=4,h=0,p=2", "a=3,h=1,p=1,cables=2"}) {
    fabrics.push_back(shuffled(std::string("dragonfly:") + shape));
  }
  for (const Fabric& fabric : fabrics) {
    write_text(sandbox / "f.net", net_text(fabric));
    const Experiment experiment =
        experiment_for(sandbox / "f.net", GetParam(), "ib", "packet_flits=2 buffer_flits=60", {.policy_vls = 15});
    EXPECT_TRUE(find_cycle(sim::policy_dependencies(experiment.fabric, *experiment.policy)).empty());
    EXPECT_EQ(run_point(experiment, "uniform", 0.02, 1000, 10'000).state, sim::State::steady);
    EXPECT_NE(run_point(experiment, "permutation", 1, 0, 5000).state, sim::State::deadlocked);
  }
}

INSTANTIATE_TEST_SUITE_P(Registry, EveryPolicy, testing::ValuesIn(names_of(sim::policies())));

TEST(Policy, DeclaresItsLanes) {
  for (const auto& [name, lanes] :
       {std::pair("minimal", 2U), {"valiant", 3U}, {"valiant-switch", 4U}, {"ugal-l", 3U}, {"par", 4U}, {"amlr", 3U}}) {
    EXPECT_EQ(experiment_for("dragonfly:a=4,h=2,p=1", name).scenario.network.lanes, lanes) << name;
  }
}

TEST(Policy, MinimalIsFreeOfLoopsOnGrids) {
  for (const char* spec : {"torus:8x5", "torus:6x2x3,cables=2", "mesh:4x4", "torus:4x4", "torus:9"}) {
    for (const char* preset : {"ib", "booksim"}) {
      const Experiment experiment = experiment_for(spec, "minimal", preset);
      EXPECT_TRUE(find_cycle(sim::policy_dependencies(experiment.fabric, *experiment.policy)).empty()) << spec;
    }
  }
}

// A known trap: the lane rises only on global hops, so a detour inside a group loops.
class LocalDetours final : public sim::Policy {
 public:
  LocalDetours(const Fabric& fabric, const Shape& shape) : map_(fabric, shape, "trap") {}
  unsigned lanes() const override { return 3; }
  sim::Step route(const sim::Junction& junction) const override {
    const bool fresh = junction.stage == 0;
    const std::uint32_t goal =
        fresh ? junction.choose(map_.switch_count(),
                                [&](sim::Senses& senses) { return senses.random().below(map_.switch_count()); })
              : junction.goal;
    sim::Step step = map_.step(junction, fresh ? sim::DragonflyMap::via_switch : sim::DragonflyMap::leg_of(junction),
                               goal, sim::at_random);
    if (step.port != 0 && !map_.is_global(junction.at, step.port)) step.lane = junction.lane;
    return step;
  }

 private:
  sim::DragonflyMap map_;
};

TEST(Policy, OneWithALoopIsRefusedOrLabelledAndThenDeadlocks) {
  ExperimentPlan plan;
  const auto prepared = [&] {
    return experiment_for("dragonfly:a=4,h=1,p=8", "", "ib", "packet_flits=2 buffer_flits=6 output_queue=0", plan);
  };
  plan.policy = {"trap", "",
                 [](const Fabric& fabric, const Shape& shape, const sim::Model&) -> std::unique_ptr<sim::Policy> {
                   return std::make_unique<LocalDetours>(fabric, shape);
                 }};
  EXPECT_THAT(error_of<Refusal>([&] { prepared(); }), HasSubstr("trap has a credit loop"));
  plan.allow_unproven = true;
  const Experiment experiment = prepared();
  EXPECT_FALSE(experiment.proven);
  EXPECT_EQ(run_point(experiment, "uniform", 1, 0, 500'000).state, sim::State::deadlocked);
}

double hundred_hosts(const std::string& routing, const std::string& traffic, const std::string& changes = "") {
  return run_point(experiment_for("dragonfly:a=4,h=1,p=5", routing, "ib", changes), traffic, 1, 200'000, 200'000)
      .accepted;
}

TEST(Amlr, GainsOverMinimalRoutingAndCostsNothingUnderUniformTraffic) {
  EXPECT_GE(hundred_hosts("amlr", "adv+1") / hundred_hosts("minimal", "adv+1"), 1.87);
  EXPECT_GE(hundred_hosts("amlr", "uniform") / hundred_hosts("minimal", "uniform"), 0.98);
}

TEST(CongestionControl, KeepsAHotspotFromBlockingOtherTraffic) {
  const double blocked = hundred_hosts("minimal", "hotspot");
  EXPECT_GE(hundred_hosts("amlr", "hotspot") / blocked, 1.13);
  EXPECT_GE(hundred_hosts("minimal+fecn", "hotspot") / blocked, 1.13);
  EXPECT_GE(hundred_hosts("par+fecn", "hotspot") / blocked, 1.13);
  EXPECT_LT(hundred_hosts("amlr-nocc", "hotspot") / blocked, 1.05);
}

TEST(Amlr, UsesAllThreeLevelsOnlyWhenNeeded) {
  const Experiment experiment = experiment_for("dragonfly:a=4,h=1,p=5", "amlr");
  const sim::Point pressed = run_point(experiment, "adv+1", 0.11, 50'000, 200'000);
  for (std::size_t level : {0U, 1U, 2U}) EXPECT_GT(pressed.level_shares.at(level), 0.1);
  EXPECT_GT(pressed.global_balance.value_or(0), 0.8);
  EXPECT_GT(pressed.out_of_order.value_or(0), 0);
  EXPECT_GT(pressed.notification_overhead, 0);
  EXPECT_GT(run_point(experiment, "uniform", 0.02, 50'000, 200'000).level_shares[0], 0.99);
}

// Routes minimally, and reports as its level whether it has heard yet that a neighbour's global link is in use.
class Listener final : public sim::Policy {
 public:
  Listener(const Fabric& fabric, const Shape& shape) : map_(fabric, shape, "listener") {}
  unsigned lanes() const override { return 2; }
  sim::Step route(const sim::Junction& junction) const override {
    const std::uint32_t goal = junction.stage == 0 ? raw(junction.destination()) : junction.goal;
    sim::Step step = map_.step(junction, sim::DragonflyMap::homeward, goal, sim::at_random);
    if (junction.stage != 0 || step.port == 0 || map_.is_global(junction.at, step.port)) return step;
    const Port theirs = map_.global_ports(map_.neighbour(junction.at, step.port)).front();
    step.level = static_cast<std::uint8_t>(
        junction.choose(2, [&](sim::Senses& senses) { return senses.heard(step.port, theirs).minimal_share > 0; }));
    return step;
  }

 private:
  sim::DragonflyMap map_;
};

TEST(Notices, TakeTheTimeOfTheirCable) {
  ExperimentPlan plan;
  const auto prepared = [&] {
    return experiment_for("dragonfly:a=3,h=1,p=1", "", "booksim", "link_latency=5000 buffer_flits=20000", plan);
  };
  plan.policy = {
      .name = "listener",
      .make = [](const Fabric& fabric, const Shape& shape, const sim::Model&) -> std::unique_ptr<sim::Policy> {
        return std::make_unique<Listener>(fabric, shape);
      },
      .watch = sim::PolicyKind::Watch::whole_group};
  const Experiment experiment = prepared();
  EXPECT_EQ(run_point(experiment, "adv+1", 0.2, 0, 5000).level_shares[1], 0);
  EXPECT_GT(run_point(experiment, "adv+1", 0.2, 15'000, 10'000).level_shares[1], 0.5);
}

}  // namespace
}  // namespace weft::test
