#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include <weft/pipelines.hpp>

#include "engines/balance/balancer.hpp"
#include "engines/balance/channel_loads.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Ge;

const RouteRequest for_all_pairs{.traffic = {.for_collectives = false}};

JobSpeeds speeds_of(const Fabric& fabric, const CheckedRouting& checked) {
  return job_speeds(fabric, checked.routing.tables, roles_of(fabric).compute).value();
}

TEST(Collectives, RunAtLinkSpeedOnAWholeTreeWhateverItsPortsAndGuids) {
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    const Fabric fabric = racked("fattree:k=8", seed);
    const CheckedRouting checked = routed(fabric);
    EXPECT_THAT(speeds_of(fabric, checked).speed, Each(1.0));
    EXPECT_EQ(loads_of(fabric, checked.routing).max_load, loads_of(fabric, checked.routing).load_bound);
    EXPECT_LT(speeds_of(fabric, route_and_check(fabric, for_all_pairs)).speed[1], 0.9);
  }
}

TEST(Collectives, GainOnDamagedFabricsAtLittleCostToAllPairs) {
  for (const auto& [spec, cost] : {std::pair("fattree:k=8", 1.1), {"torus:5x5,p=2", 1.0}}) {
    const Fabric fabric = racked(spec, 1, 0.03);
    const CheckedRouting arranged = routed(fabric);
    const CheckedRouting plain = route_and_check(fabric, for_all_pairs);
    const auto sum = [&](const CheckedRouting& checked) {
      const auto [ring, shift, butterfly, at_once] = speeds_of(fabric, checked).speed;
      return ring + shift + butterfly;
    };
    EXPECT_TRUE(arranged.verdict.fit_to_install() && arranged.verdict.reply_safe());
    EXPECT_GT(sum(arranged), sum(plain)) << spec;
    EXPECT_LE(loads_of(fabric, arranged.routing).max_load,
              cost * static_cast<double>(loads_of(fabric, plain.routing).max_load))
        << spec;
  }
}

TEST(Collectives, TrunksGiveShortestRoutesAndCountThem) {
  // The last is large enough to be routed in parts.
  for (const auto& [spec, seeds] : {std::pair("fattree:k=6", 20U), {"fattree:k=32", 1U}}) {
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      const Fabric fabric = racked(spec, seed, 0.03);
      const Shape tree = recognise(fabric);
      Servers servers = roles_of(fabric).compute;
      servers.resize(servers.size() - 5);
      const Draft draft = routed_by_trunks(fabric, tree, servers, Budget(fabric));
      const RouteCounts routes = traffic_of(fabric, draft.tables).routes();
      ASSERT_TRUE(std::ranges::equal(draft.traffic.routes(), routes)) << spec << seed;
      ASSERT_EQ(std::accumulate(routes.begin(), routes.end(), std::uint64_t{0}), shortest_paths(fabric).total_hops);
    }
  }
}

TEST(Collectives, ARepairKeepsMostOfTheGain) {
  const Fabric whole = racked("fattree:k=8");
  const Fabric damaged = unplugged(whole, ChannelId{7});
  const double repaired = speeds_of(damaged, reroute(damaged, {}, whole, routed(whole).routing)).speed[1];
  EXPECT_GT(repaired, speeds_of(damaged, route_and_check(damaged, for_all_pairs)).speed[1]);
}

TEST(Collectives, NoRoutingBeatsTheLimitOfTheCables) {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    const Fabric fabric = odd_fabric(seed);
    const auto jobs = job_speeds(fabric, routed(fabric).routing.tables, roles_of(fabric).compute);
    for (std::size_t kind = 0; jobs && kind < 3; ++kind)
      ASSERT_LE(jobs->speed.at(kind), jobs->limit.at(kind) + 1e-9) << seed;
  }
}

TEST(Collectives, UplinksAtHalfSpeedHalveWhatCrossesThem) {
  Cabling cabling = generate("fattree:k=8");
  for (Cable& cable : cabling.cables) {
    if (cabling.nodes[cable.ends[0].node].is_switch() && cabling.nodes[cable.ends[1].node].is_switch())
      cable.speed.width = 2;
  }
  const Fabric slow = build_fabric(cabling);
  const Routing routing = routed(fabric_of("fattree:k=8")).routing;
  const JobSpeeds jobs = job_speeds(slow, routing.tables, roles_of(slow).compute).value();
  EXPECT_DOUBLE_EQ(jobs.speed[0], 0.5);
  EXPECT_DOUBLE_EQ(jobs.limit[0], 0.5);
  EXPECT_LT(permutation_bandwidth(slow, routing.tables),
            0.6 * permutation_bandwidth(fabric_of("fattree:k=8"), routing.tables));
}

TEST(Collectives, RealClustersReachTheirFigures) {
  for (const auto& [name, servers, rails, least] :
       {std::tuple("selene-compute.net", 458U, 8U, 0.4), {"dgx-ndr.net", 109U, 4U, 0.6}}) {
    const auto file = real_fabric(name);
    if (!file) GTEST_SKIP() << "WEFT_REAL_FABRICS is not set";
    const Fabric fabric = load_routable_fabric(*file);
    const JobSpeeds jobs = speeds_of(fabric, route_and_check(fabric, {}));
    EXPECT_EQ(jobs.servers, servers);
    EXPECT_EQ(jobs.rails, rails);
    EXPECT_THAT(jobs.speed, ElementsAre(Ge(0.95), Ge(least), Ge(least), Ge(least))) << name;
  }
}

TEST(KnownTraffic, MovesOnlyEntriesToItsDestinationsAndThenRests) {
  const Fabric fabric = racked("fattree:k=8");
  const Routing before = routed(fabric).routing;
  std::vector<EndpointId> hosts = fabric.hosts().to_vector();
  Random(1).shuffle(hosts);
  RouteRequest request;
  for (std::size_t i = 0; i < 48; ++i) request.options.demand.flows.push_back({hosts[i], hosts[(i + 1) % 48]});
  const auto peak = [&](const Routing& routing) {
    return std::ranges::max(load_under(fabric, routing.tables, {0, request.options.demand.flows}));
  };
  const CheckedRouting told = reroute(fabric, request, fabric, before);
  EXPECT_GT(peak(before), 1);
  EXPECT_EQ(peak(told.routing), 1);
  EXPECT_TRUE(told.verdict.fit_to_install() && told.verdict.transition_safe());
  EXPECT_LE(told.change.value().entries_changed, 48U);
  EXPECT_EQ(reroute(fabric, request, fabric, told.routing).change.value().entries_changed, 0U);
}

TEST(Auto, TakesWeaveWhereItClearlyBeatsTheShapesOwnEngine) {
  const Fabric fabric = fabric_of("torus:4x4,p=2");
  EXPECT_EQ(loads_under(fabric, "ecube").max_load, 48U);
  EXPECT_LE(loads_under(fabric).max_load, 36U);
  EXPECT_EQ(routed(fabric_of("mesh:4x4,p=2")).routing.engine, "ecube");
}

TEST(Lmc, TheLidsOfAPortShareNoChannelOnAWholeTree) {
  const Fabric fabric = racked("fattree:k=8,lmc=2");
  const Routing routing = routed(fabric).routing;
  for (EndpointId source : fabric.hosts()) {
    for (EndpointId destination : fabric.hosts()) {
      std::set<ChannelId> taken;
      for (TargetId lid : fabric.endpoints[destination].targets) {
        for (const TracedHop& hop : trace(fabric, routing, source, lid, 0).hops)
          ASSERT_TRUE(taken.insert(hop.channel).second);
      }
    }
  }
}

}  // namespace
}  // namespace weft::test
