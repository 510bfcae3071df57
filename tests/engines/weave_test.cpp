#include <gtest/gtest.h>

#include <weft/analysis.hpp>
#include <weft/formats.hpp>
#include <weft/topology.hpp>

#include "support/fabrics.hpp"

namespace weft::test {
namespace {

// The limits are 1.05 and 0.98 times the figures of OpenSM's best loop-free engine.
void expect_balanced(const Fabric& fabric, std::uint64_t most_load, double least_bandwidth) {
  const CheckedRouting checked = routed(fabric, "weave", 1);
  EXPECT_TRUE(checked.verdict.fit_to_install());
  EXPECT_EQ(checked.verdict.reach.unreachable_pairs(), 0U);
  EXPECT_LE(loads_of(fabric, checked.routing).max_load, most_load);
  EXPECT_GE(permutation_bandwidth(fabric, checked.routing.tables), least_bandwidth);
}

TEST(Weave, MatchesOpenSmOnAFatTree) { expect_balanced(shuffled("fattree:k=16"), 1066, 0.521); }
TEST(Weave, MatchesOpenSmOnADamagedFatTree) { expect_balanced(shuffled("fattree:k=16", 1, 0.03), 2024, 0.491); }
TEST(Weave, MatchesOpenSmOnDragonflyPlus) {
  expect_balanced(shuffled("dragonfly+:leaves=8,spines=8,p=8,h=8,g=17"), 1192, 0.474);
}
TEST(Weave, BeatsNueOnARandomGraph) { expect_balanced(shuffled("random:switches=256,degree=8,p=4"), 4400, 0.303); }

TEST(Weave, MatchesOpenSmOnRealFabrics) {
  if (!real_fabric("")) GTEST_SKIP() << "WEFT_REAL_FABRICS is unset";
  for (const auto& [name, load, bandwidth] : {std::tuple("two-spine.net", 495U, 0.405),
                                              {"dgx-ndr.net", 971, 0.590},
                                              {"selene-compute.net", 11560, 0.456},
                                              {"lab-loopback.net", 36, 0.0}}) {
    SCOPED_TRACE(name);
    const Fabric fabric = load_routable_fabric(*real_fabric(name));
    expect_balanced(fabric, load, bandwidth);
    Cabling cabling = cabling_of(fabric);
    shuffle_labels(cabling, 1);
    expect_balanced(build_fabric(cabling), load, bandwidth);
  }
}

TEST(Weave, LoadsLinksInProportionToTheirSpeed) {
  Cabling cabling = cabling_of(fabric_of("mesh:2,p=20,cables=2,speed=4xEDR"));
  cabling.cables.front().speed = *parse_link_speed("1xEDR");
  const Fabric fabric = build_fabric(cabling);
  const Loads loads = loads_under(fabric, "weave");
  for (ChannelId id : fabric.channels.ids()) EXPECT_EQ(loads.routes[id], fabric.channels[id].speed.width * 80U);
}

}  // namespace
}  // namespace weft::test
