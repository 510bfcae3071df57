#include <gmock/gmock.h>

#include <set>

#include "fabric/names.hpp"
#include "support/fabrics.hpp"
#include "support/runs.hpp"

namespace weft::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::uint32_t> partners(const std::string& spec, const std::string& name, std::uint64_t seed = 1) {
  const Fabric fabric = fabric_of(spec);
  const Shape shape = recognise(fabric);
  const sim::Pattern pattern = sim::make_pattern(name, {fabric, shape, fabric.hosts().to_vector(), true, seed});
  Random random(1);
  std::vector<std::uint32_t> found;
  for (EndpointId host : fabric.hosts()) found.push_back(raw(pattern.destination(host, random)));
  return found;
}

TEST(Traffic, FixedPatternsFollowTheirDefinitions) {
  EXPECT_THAT(partners("torus:8", "bit-reverse"), ElementsAre(0, 4, 2, 6, 1, 5, 3, 7));
  EXPECT_THAT(partners("torus:8", "bit-complement"), ElementsAre(7, 6, 5, 4, 3, 2, 1, 0));
  EXPECT_THAT(partners("torus:9", "transpose"), ElementsAre(0, 3, 6, 1, 4, 7, 2, 5, 8));
  EXPECT_THAT(partners("torus:8", "tornado"), ElementsAre(3, 4, 5, 6, 7, 0, 1, 2));
  EXPECT_EQ(partners("dragonfly:a=4,h=1,p=5", "shift+2")[3], 43U);
}

TEST(Traffic, FixedPatternsArePermutationsOfAnyNumberOfHosts) {
  for (const char* name : {"permutation", "shift", "tornado", "transpose", "bit-reverse", "bit-complement"}) {
    const std::vector<std::uint32_t> found = partners("dragonfly:a=3,h=2,p=3", name);
    EXPECT_EQ(std::set(found.begin(), found.end()).size(), 63U) << name;
  }
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const std::vector<std::uint32_t> found = partners("torus:5", "permutation", seed);
    for (std::uint32_t host = 0; host < found.size(); ++host) EXPECT_NE(found[host], host);
  }
}

TEST(Traffic, HotspotSendsATwentiethToOneHostInAHundred) {
  const Fabric fabric = fabric_of("torus:10x10");
  const sim::Pattern pattern = sim::make_pattern("hotspot", {fabric, {}, fabric.hosts().to_vector()});
  Random random(1);
  std::vector<double> share(100);
  for (std::uint32_t i = 0; i < 100'000; ++i) {
    const EndpointId to = pattern.destination(EndpointId{i % 100}, random);
    ASSERT_NE(raw(to), i % 100);
    share[raw(to)] += 1e-5;
  }
  EXPECT_NEAR(*std::max_element(share.begin(), share.end()), 0.99 * 0.05 + 0.95 / 100, 0.003);
}

TEST(ClosedWorkload, TakesTheTimeOfItsSteps) {
  const Experiment experiment = experiment_for("dragonfly:a=1,h=0,p=4", "auto", "booksim", "flit_bytes=1");
  // A packet takes 5 cycles. Each of the ring's 6 steps sends 100 and waits for the last of them.
  EXPECT_EQ(run_workload(experiment, {.traffic = "ring-allreduce", .message_bytes = 400}).points[0].completion,
            6 * (99 + 5));
  EXPECT_EQ(run_workload(experiment, {.traffic = "all-to-all", .message_bytes = 400}).points[0].completion,
            3 * 400 - 1 + 5);
  EXPECT_EQ(run_workload(experiment, {.traffic = "all-to-all", .hosts = "node000[1,3]", .message_bytes = 400})
                .points[0]
                .packets,
            800U);
}

TEST(HostList, ExpandsAsSlurmDoes) {
  EXPECT_THAT(expand_host_list("r[1-2]n[08-10,3], login", 100),
              ElementsAre("r1n08", "r1n09", "r1n10", "r1n3", "r2n08", "r2n09", "r2n10", "r2n3", "login"));
  for (const char* bad : {"n[1-", "n]1[", "n[3-1]", "n[]", "n[a]", "", "n[0-4000000000]"}) {
    EXPECT_THAT(error_of([&] { expand_host_list(bad, 100); }), HasSubstr("host list")) << bad;
  }
}

}  // namespace
}  // namespace weft::test
