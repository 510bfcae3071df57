#include <gmock/gmock.h>

#include "support/fabrics.hpp"
#include "support/runs.hpp"

namespace weft::test {
namespace {

using Rule = sim::Step (*)(const sim::Junction&, sim::Step);

// One hop at a time to the switch with the next number, until it arrives. `rule` may then change the step.
template <Rule rule>
class Upwards final : public sim::Policy {
 public:
  explicit Upwards(const Fabric& fabric) : fabric_(fabric) {}
  unsigned lanes() const override { return 2; }
  sim::Step route(const sim::Junction& junction) const override {
    sim::Step step{junction.stage == 0 ? raw(junction.destination()) : junction.goal, 1};
    for (ChannelId id : fabric_.leaving(junction.at)) {
      const bool is_next = raw(fabric_.heads[id]) == (raw(junction.at) + 1) % fabric_.switches.size();
      if (is_next && step.goal != raw(junction.at)) step.port = fabric_.exit_ports[id];
    }
    return rule(junction, step);
  }

 private:
  const Fabric& fabric_;
};

template <Rule rule>
std::string refusal_of() {
  ExperimentPlan plan;
  const auto prepared = [&] { return experiment_for("torus:5", "", "ib", "", plan); };
  plan.policy = {.name = "upwards",
                 .make = [](const Fabric& fabric, const Shape&, const sim::Model&) -> std::unique_ptr<sim::Policy> {
                   return std::make_unique<Upwards<rule>>(fabric);
                 },
                 .adaptive = false};
  return error_of<Refusal>([&] { run_point(prepared(), "uniform", 0.05, 0, 20'000); });
}

sim::Step on_one_lane(const sim::Junction& /*junction*/, sim::Step step) { return step; }

sim::Step with_dateline(const sim::Junction& junction, sim::Step step) {
  step.lane = raw(junction.at) == 0 ? Vl{1} : junction.lane;
  return step;
}

sim::Step picking_past_its_count(const sim::Junction& junction, sim::Step step) {
  return junction.choose(2, [](sim::Senses&) { return 2; }) == 2 ? step : with_dateline(junction, step);
}

sim::Step choosing_for_ever(const sim::Junction& junction, sim::Step step) {
  while (junction.choose(2, [](sim::Senses&) { return 1; }) == 0) continue;
  return with_dateline(junction, step);
}

sim::Step hiding_from_its_proof(const sim::Junction& junction, sim::Step step) {
  return junction.senses == nullptr ? with_dateline(junction, step) : step;
}

TEST(PolicyProof, IsRunEvenIfThePolicyIsNotAdaptive) {
  EXPECT_THAT(refusal_of<on_one_lane>(), testing::HasSubstr("has a credit loop"));
  EXPECT_EQ(refusal_of<with_dateline>(), "no error");
}

TEST(PolicyProof, BoundsWhatThePolicyMayDo) {
  EXPECT_THAT(refusal_of<picking_past_its_count>(), testing::HasSubstr("picked way 2 of 2"));
  EXPECT_THAT(refusal_of<choosing_for_ever>(), testing::HasSubstr("combinations"));
  EXPECT_THAT(refusal_of<hiding_from_its_proof>(), testing::HasSubstr("never did in its proof"));
}

TEST(PolicyProof, AFabricTooLargeForItRunsUnproven) {
  const Experiment experiment = experiment_for("torus:65x64", "minimal");
  EXPECT_FALSE(experiment.proven);
  EXPECT_THAT(experiment.warnings, testing::Contains(testing::StartsWith("UNPROVEN")));
}

}  // namespace
}  // namespace weft::test
