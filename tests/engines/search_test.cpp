// What the one search behind auto promises.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "routing/collectives.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

std::string some_spec(Random& random) {
  const auto from = [&](unsigned low, unsigned high) { return low + random.below(high - low + 1); };
  const unsigned p = from(1, 4);
  const std::array specs{fmt::format("torus:{}x{},p={}", from(3, 9), from(3, 9), p),
                         fmt::format("torus:{}x{}x{},p={}", from(3, 5), from(3, 5), from(3, 5), p),
                         fmt::format("mesh:{}x{},p={}", from(2, 8), from(3, 8), p),
                         fmt::format("dragonfly:a={},h={},p={}", from(2, 5), from(1, 3), p),
                         fmt::format("fattree:k={}", 2 * from(2, 4)),
                         fmt::format("hyperx:{}x{},p={}", from(3, 6), from(3, 6), p),
                         fmt::format("dragonfly+:leaves={0},spines={0},p={1},h=2,g=5", from(2, 4), p),
                         fmt::format("random:switches={},degree={},p={}", 2 * from(6, 40), from(3, 6), p)};
  return specs.at(random.below(specs.size()));
}

TEST(Search, AutoIsNeverMuchWorseThanANamedEngineThatIsAsSafe) {
  for (std::uint64_t seed = 1; seed <= case_count("WEFT_SEARCHES", 12); ++seed) {
    Random random(seed);
    const std::string spec = some_spec(random);
    const Fabric fabric = shuffled(spec, seed, seed % 2 == 0 ? 0 : 0.04);
    RouteRequest request{.options = {.vls = std::array{1U, 2U, 4U}.at(seed % 3)},
                         .traffic = {.for_collectives = false}};
    const CheckedRouting own = route_and_check(fabric, request);
    const std::uint64_t load = loads_of(fabric, own.routing).max_load;
    for (const Engine& engine : engines()) {
      request.engine = engine.name;
      CheckedRouting named;
      if (engine.traits.may_loop ||
          error_of<Refusal>([&] { named = route_and_check(fabric, request); }) != "no error" ||
          !named.verdict.mixed_sl_safe() || named.verdict.vls > own.verdict.vls)
        continue;
      EXPECT_LE(100 * load, 102 * loads_of(fabric, named.routing).max_load)
          << seed << ' ' << spec << ' ' << engine.name << ' ' << request.options.vls;
    }
  }
}

TEST(Search, RoutesRoundTheHolesOfAGridAreCounted) {
  for (const auto& [spec, seed] : {std::pair("torus:3x3,p=3", 67U), {"mesh:4x4,p=3", 23U}}) {
    const Fabric fabric = shuffled(spec, seed, 0.04);
    const auto load = [&](const char* engine) {
      const RouteRequest request{.engine = engine, .traffic = {.for_collectives = false}};
      return loads_of(fabric, route_and_check(fabric, request).routing).max_load;
    };
    EXPECT_LE(100 * load("auto"), 102 * load("weave")) << spec;
    EXPECT_LE(load("flexible"), load("updown")) << spec;
  }
}

TEST(Search, OneHostMoreOnEachSwitchIsNoCliff) {
  const auto over_bound = [](unsigned p) {
    const Loads loads = loads_under(fabric_of(fmt::format("dragonfly:a=4,h=4,g=9,p={}", p)));
    return static_cast<double>(loads.max_load) / static_cast<double>(loads.load_bound);
  };
  EXPECT_NEAR(over_bound(111) / over_bound(110), 1, 0.05);
}

TEST(Search, ASafeTorusKeepsMostOfDimensionOrder) {
  for (const char* spec : {"torus:8x8", "torus:8x8x8"}) {
    const Fabric fabric = fabric_of(spec);
    const Assessment safe = assess(fabric, routed(fabric));
    const Assessment ecube = assess(fabric, routed(fabric, "ecube"));
    EXPECT_EQ(safe.checked.verdict.standing(), Standing::proven);
    EXPECT_LE(100 * safe.loads.max_load, 115 * ecube.loads.max_load) << spec;
    EXPECT_GE(safe.permutation_bandwidth, 0.9 * ecube.permutation_bandwidth) << spec;
    EXPECT_GE(safe.jobs->speed[1], 0.75 * ecube.jobs->speed[1]) << spec;
  }
}

TEST(Search, MoreEffortGivesBetterBalance) {
  const Fabric fabric = shuffled("random:switches=128,degree=5,p=2");
  const auto load_at = [&](double effort) {
    return loads_of(fabric, route_and_check(fabric, {.options = {.vls = 2, .effort = effort}}).routing).max_load;
  };
  EXPECT_LT(load_at(4), load_at(0.01));
}

TEST(Search, AJobWithNoPatternGetsItsRingAndItsAllToAll) {
  const Fabric fabric = racked("fattree:k=8");
  Random random(1);
  RouteRequest request;
  for (Servers& job : scattered_jobs(roles_of(fabric).compute, roles_of(fabric).compute.size() / 2, random))
    request.options.demand.jobs.push_back({std::move(job), std::nullopt});
  const std::vector<Job>& jobs = request.options.demand.jobs;
  const auto fullest = [&](const Routing& routing, const std::vector<Flow>& flows) {
    return std::ranges::max(load_under(fabric, routing.tables, {0, flows}));
  };
  const Routing told = route_and_check(fabric, request).routing;
  EXPECT_GT(fullest(routed(fabric).routing, all_to_all_flows(fabric, jobs)), 1.3);
  EXPECT_LT(fullest(told, all_to_all_flows(fabric, jobs)), 1.15);
  EXPECT_EQ(fullest(told, known_phases(request.options.demand, random).front().flows), 1);
}

}  // namespace
}  // namespace weft::test
