#include <gmock/gmock.h>

#include <weft/topology.hpp>

#include "support/fabrics.hpp"

namespace weft::test {
namespace {

TEST(Spec, BuildsTheCountsThatItsFormulaGives) {
  for (const auto& [spec, switches, hosts, cables] :
       {std::tuple("dragonfly:a=8,h=4,p=4", 264U, 1056U, 33U * 28 + 33 * 16),
        {"dragonfly:a=4,h=2,p=1,g=4", 16, 16, 24 + 6 * 2},
        {"dragonfly:a=3,h=1,p=2,g=1", 3, 6, 3},
        {"torus:8x8x8,p=2", 512, 1024, 1536},
        {"torus:3x2", 6, 6, 12},
        {"mesh:8x8", 64, 64, 112},
        {"hyperx:12x8,p=7", 96, 672, 96 * 9},
        {"fattree:k=16", 320, 1024, 2048},
        {"dragonfly+:leaves=8,spines=8,p=8,h=8,g=17", 272, 1088, 17 * 64 + 17 * 32},
        {"random:switches=256,degree=8,p=4", 256, 1024, 1024}}) {
    const Fabric fabric = fabric_of(spec);
    EXPECT_EQ(fabric.switches.size(), switches) << spec;
    EXPECT_EQ(fabric.host_count, hosts) << spec;
    EXPECT_EQ(fabric.channels.size(), 2 * cables) << spec;
    EXPECT_EQ(fabric.piece_count, 1U) << spec;
  }
}

TEST(Spec, ErrorsNameTheMistake) {
  for (const auto& each : {std::pair("dragonfly:a=8,p=4", "h"),
                           {"dragonfly:a=2,h=1,p=1,g=9", "from 1 to 3"},
                           {"torus:4x4,q=1", "'q'"},
                           {"fattree:k=5", "even"},
                           {"torus:4x4,p=254", "258 ports"},
                           {"torus:1000x1000x1000", "limit"}}) {
    EXPECT_THAT(error_of([&] { generate(each.first); }),
                testing::AllOf(testing::HasSubstr(each.first), testing::HasSubstr(each.second)));
  }
}

}  // namespace
}  // namespace weft::test
