#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include <weft/analysis.hpp>
#include <weft/pipelines.hpp>

#include "engines/balance/channel_loads.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

// Each host sends to one other, and all pairs send a little.
Demand random_permutation(const Fabric& fabric, std::uint64_t seed) {
  std::vector<EndpointId> partners = fabric.hosts().to_vector();
  Random(seed).shuffle(partners);
  Demand demand{0.01 / std::max(1U, fabric.host_count)};
  for (EndpointId host : fabric.hosts()) demand.flows.push_back({host, partners[raw(host)]});
  return demand;
}

double peak_under(const Fabric& fabric, const Routing& routing, const Demand& demand) {
  const IdVector<ChannelId, double> loads = load_under(fabric, routing.tables, demand);
  return *std::max_element(loads.begin(), loads.end());
}

TEST(Demand, AllPairsGiveTheLoadsThatTheCheckerCounts) {
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    const Fabric fabric = odd_fabric(seed);
    const CheckedRouting checked = routed(fabric);
    const IdVector<ChannelId, double> loads = spread_load(fabric, checked.routing, fabric.hosts().to_vector());
    for (ChannelId id : loads.ids()) ASSERT_EQ(loads[id], loads_of(fabric, checked.routing).routes[id]) << seed;
  }
}

TEST(Demand, TheBalancerCountsWhatTheAnalysisDoes) {
  const Fabric fabric = shuffled("dragonfly:a=4,h=2,p=2", 1, 0.03);
  const Demand demand = random_permutation(fabric, 1);
  const Routing routing = routed(fabric).routing;
  const IdVector<ChannelId, double> exact = load_under(fabric, routing.tables, demand);
  const RouteCounts counted = traffic_of(fabric, routing.tables, demand).routes();
  const double scale =
      std::accumulate(exact.begin(), exact.end(), 0.0) / std::accumulate(counted.begin(), counted.end(), 0.0);
  for (ChannelId id : exact.ids()) EXPECT_NEAR(counted[id] * scale, exact[id], 1e-3);
}

TEST(Demand, AnEngineThatIsToldItsTrafficCarriesItBetter) {
  for (const char* spec : {"fattree:k=8", "torus:6x6,p=2"}) {
    const Fabric fabric = shuffled(spec, 1, 0.01);
    const Demand demand = random_permutation(fabric, 2);
    const CheckedRouting told = route_and_check(fabric, {.options = {.demand = demand}});
    EXPECT_LT(peak_under(fabric, told.routing, demand), 0.8 * peak_under(fabric, routed(fabric).routing, demand))
        << spec;
  }
}

TEST(Demand, NeverCostsSafetyOrAPair) {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    const Fabric fabric = odd_fabric(seed);
    RouteRequest request{seed % 2 == 0 ? "auto" : "flexible", {.demand = random_permutation(fabric, seed)}};
    if (seed % 3 == 0) request.options.demand.all_pairs = 0;
    const CheckedRouting checked = route_and_check(fabric, request);
    ASSERT_TRUE(checked.verdict.fit_to_install() && checked.verdict.reply_safe()) << seed;
    if (fabric.channels.empty()) continue;
    const Fabric damaged = unplugged(fabric, ChannelId{0});
    EXPECT_TRUE(reroute(damaged, request, fabric, checked.routing).verdict.fit_to_install()) << seed;
  }
}

TEST(Demand, ABadFlowIsNamed) {
  const Fabric fabric = fabric_of("torus:3");
  const auto error_with = [&](Flow flow) {
    return error_of([&] { route_and_check(fabric, {.options = {.demand = {1, {{}, flow}}}}); });
  };
  EXPECT_THAT(error_with({EndpointId{0}, EndpointId{fabric.host_count}}), testing::HasSubstr("flow 2 has an end"));
  EXPECT_THAT(error_with({EndpointId{0}, EndpointId{1}, std::nan("")}), testing::HasSubstr("flow 2 has the weight"));
}

}  // namespace
}  // namespace weft::test
