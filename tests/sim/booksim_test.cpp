#include <gtest/gtest.h>

#include "support/runs.hpp"

namespace weft::test {
namespace {

struct Row {
  double load;
  double latency;
  double routers;
};

struct Reference {
  std::string spec;
  std::string traffic;
  unsigned flits;
  std::vector<Row> rows;
};

// Measured with BookSim 2, revision 28f43299: every steady point with 1-flit packets, and zero load with 16.
const std::vector<Reference> references{
    {"dragonfly:a=4,h=2,p=2",
     "adv+1",
     1,
     {{0.01, 125.08, 3.5032},
      {0.04, 125.29, 3.5048},
      {0.08, 125.78, 3.4964},
      {0.1, 126.75, 3.4978},
      {0.115, 129.93, 3.4954}}},
    {"dragonfly:a=4,h=2,p=2",
     "uniform",
     1,
     {{0.01, 112.74, 3.3040},
      {0.1, 112.88, 3.3072},
      {0.2, 112.97, 3.3051},
      {0.3, 113.15, 3.3020},
      {0.4, 113.69, 3.3072},
      {0.5, 114.32, 3.3088},
      {0.6, 115.21, 3.3050},
      {0.7, 117.48, 3.3066},
      {0.8, 126.13, 3.3058}}},
    {"dragonfly:a=4,h=2,p=2", "uniform", 16, {{0.01, 127.15, 3.2782}}},
    {"dragonfly:a=8,h=4,p=4", "adv+1", 1, {{0.01, 128.19, 3.7473}, {0.02, 128.90, 3.7549}, {0.028, 132.14, 3.7519}}},
    {"dragonfly:a=8,h=4,p=4",
     "uniform",
     1,
     {{0.01, 124.52, 3.6928}, {0.2, 125.03, 3.6950}, {0.4, 125.94, 3.6922}, {0.6, 129.14, 3.6928}}},
    {"dragonfly:a=8,h=4,p=4", "uniform", 16, {{0.01, 139.65, 3.6892}}},
    {"dragonfly:a=16,h=8,p=8", "uniform", 1, {{0.1, 128.82, 3.8599}}},
    {"torus:8x8",
     "tornado",
     1,
     {{0.01, 23.04, 7.0000}, {0.1, 23.63, 7.0000}, {0.15, 24.27, 7.0000}, {0.2, 25.65, 7.0000}}},
    {"torus:8x8",
     "uniform",
     1,
     {{0.01, 16.99, 4.9916},
      {0.1, 17.15, 4.9961},
      {0.2, 17.40, 5.0045},
      {0.3, 17.71, 5.0007},
      {0.4, 18.19, 5.0026},
      {0.5, 18.95, 5.0008},
      {0.6, 20.47, 5.0014}}},
    {"torus:8x8", "uniform", 16, {{0.01, 32.36, 4.9777}}},
    {"torus:8x8x8", "tornado", 1, {{0.01, 32.07, 10.0000}, {0.1, 32.92, 10.0000}, {0.2, 35.80, 10.0000}}},
    {"torus:8x8x8",
     "uniform",
     1,
     {{0.01, 23.02, 6.9993}, {0.1, 23.20, 6.9892}, {0.3, 24.03, 6.9963}, {0.5, 25.99, 7.0032}}},
};

class BookSim : public testing::TestWithParam<Reference> {};

TEST_P(BookSim, IsMatched) {
  const auto& [spec, traffic, flits, rows] = GetParam();
  const Experiment experiment = experiment_for(spec, "minimal", "booksim", "packet_flits=" + std::to_string(flits));
  for (const Row& row : rows) {
    SCOPED_TRACE(testing::Message() << spec << ' ' << traffic << ' ' << row.load);
    const unsigned hosts = experiment.fabric.host_count;
    const auto cycles =
        static_cast<std::uint64_t>(std::max(200.0, (flits == 1 ? 200'000 : 400'000) / (row.load * hosts)));
    const sim::Point point = run_point(experiment, traffic, row.load,
                                       hosts < 100    ? 2000
                                       : hosts < 2000 ? 500
                                                      : 200,
                                       cycles);
    EXPECT_NEAR(point.latency_mean / row.latency, 1, flits == 1 ? 0.03 : 0.02);
    if (flits > 1) continue;
    EXPECT_NEAR(point.routers_mean / row.routers, 1, 0.01);
    EXPECT_NEAR(point.accepted / row.load, 1, 0.01);
    EXPECT_EQ(point.state, sim::State::steady);
  }
}

INSTANTIATE_TEST_SUITE_P(Reference, BookSim, testing::ValuesIn(references));

// BookSim's fattree with k = 4, n = 3, anca, one VC, 16-flit packets and routing_delay = 1, offered full load.
TEST(BookSimTree, AdaptiveRoutingSaturatesAlike) {
  SwitchGraph tree;
  for (std::uint32_t i = 0; i < 48; ++i) tree.switches.emplace_back(std::to_string(i), i < 16 ? 4 : 0);
  for (std::uint32_t i = 0; i < 64; ++i)
    tree.cables.insert(tree.cables.end(), {{i / 4, 16 + i / 16 * 4 + i % 4}, {16 + i / 4, 32 + i % 16}});
  for (const auto& [speedup, accepted] :
       {std::pair(1.0, std::array{0.5885, 0.6722, 0.5962}), {2.0, {0.9222, 0.9762, 0.9858}}}) {
    const auto tune = [speed = speedup](sim::Model& model, const Fabric&) {
      std::tie(model.packet_flits, model.buffer_flits, model.speedup) = std::tuple(16, 256, speed);
      // Two steps of the crossbar's clock, for routing and for allocation.
      model.allocation_delay = {2 / speed};
    };
    const Experiment experiment(build_fabric(cabling_of(tree)), {.adaptive = true, .model = "booksim", .tune = tune});
    const std::array traffics{"uniform", "transpose", "bit-complement"};
    for (std::size_t i = 0; i < traffics.size(); ++i)
      EXPECT_NEAR(run_point(experiment, traffics.at(i), 1, 10'000, 15'000).accepted / accepted.at(i), 1, 0.05)
          << traffics.at(i);
  }
}

}  // namespace
}  // namespace weft::test
