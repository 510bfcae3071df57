#include <gmock/gmock.h>

#include <weft/report.hpp>

#include "support/fabrics.hpp"
#include "support/runs.hpp"

namespace weft::test {
namespace {

std::string results_of(const Experiment& experiment) {
  return simulation_csv(experiment, run_workload(experiment, {.loads = {0.3}, .warmup = 2000, .cycles = 8000}));
}

TEST(Experiment, TakesAFabricAndItsTablesAsValues) {
  const std::string spec = "dragonfly:a=4,h=1,p=2";
  const Fabric fabric = fabric_of(spec);
  const std::string by_name = results_of(experiment_for(spec, "dla+fecn", "ib", "mtu=1024"));
  const auto tune = [](sim::Model& model, const Fabric&) { model.mtu = 1024; };
  EXPECT_EQ(results_of(*prepare_experiment(fabric, {.route = {"dla"}, .fecn = true, .tune = tune})), by_name);
  const ExperimentPlan with_tables{.tables = routed(fabric, "dla").routing, .fecn = true, .tune = tune};
  EXPECT_EQ(results_of(*prepare_experiment(fabric, with_tables)), by_name);
}

TEST(Experiment, DoesNotCallTablesWithALoopProven) {
  const Fabric ring = fabric_of("torus:6");
  EXPECT_FALSE(is_proven(*prepare_experiment(ring, {.tables = shortest_routing(ring)})));
  EXPECT_THAT(error_of([&] { prepare_experiment(ring, {.tables = Routing{}, .policy = sim::policies().front()}); }),
              testing::HasSubstr("not both"));
}

}  // namespace
}  // namespace weft::test
