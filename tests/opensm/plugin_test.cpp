#include <gmock/gmock.h>

#include "check/check.hpp"
#include "formats/routing_folder.hpp"
#include "jobs/load.hpp"
#include "rig/subnet_rig.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;

void expect_switches_hold_weaves_tables(const Fabric& fabric, const std::string& settings) {
  const SimulatedFabric simulated(fabric);
  SubnetManager manager(simulated, "weft", "event_plugin_options vls=1\n" + settings);
  manager.wait_until_up();
  EXPECT_THAT(manager.log(), HasSubstr("weft: engine weave on 1 VL and 1 SL"));
  EXPECT_THAT(manager.log(), HasSubstr("deadlock_free yes, reply_safe yes, sl0_safe yes, deadlock_free_all_lids yes"));
  const Fabric found = simulated.discover();
  EXPECT_EQ(found.link_count(), fabric.link_count());
  const Routing held{"", simulated.read_tables(found)};
  EXPECT_TRUE(check(found, held).fit_to_install());
  EXPECT_TRUE(held.tables == routed(found, "auto", 1).routing.tables);
}

TEST(Plugin, InstallsWhatTheCommandComputes) {
  expect_switches_hold_weaves_tables(shuffled("torus:4x5,p=2", 1, 0.1), "");
}

TEST(Plugin, RoutesEveryLidOfAnLmcBlock) { expect_switches_hold_weaves_tables(shuffled("fattree:k=4"), "lmc 2"); }

TEST(Plugin, RoutesRealFabrics) {
  if (!real_fabric("")) GTEST_SKIP() << "WEFT_REAL_FABRICS is unset";
  for (const char* name : {"two-spine.net", "lab-loopback.net", "dgx-ndr.net"}) {
    expect_switches_hold_weaves_tables(load_routable_fabric(*real_fabric(name)), "");
  }
}

TEST(Plugin, AMistakeInItsOptionsIsLoggedAndMinhopDoesNotTakeOver) {
  const SimulatedFabric simulated(fabric_of("torus:5"));
  SubnetManager manager(simulated, "weft", "routing_engine weft\nevent_plugin_options vlz=2");
  manager.wait_for("No routing engine able");
  EXPECT_THAT(manager.log(), HasSubstr("did you mean 'vls'"));
  EXPECT_EQ(occurrences(manager.log(), "tables configured"), 0U);
}

TEST(Plugin, ExportsOneSymbol) {
  EXPECT_EQ(Sandbox().run("nm -D --defined-only -j '" WEFT_BINARY_DIR "/libweft_opensm.so'").out, "osm_event_plugin\n");
}

TEST(FileEngine, LoadsLftsDumpAndFollowsPortsToNewLids) {
  const Fabric fabric = shuffled("dragonfly:a=4,h=2,p=2", 1, 0.05);
  const Routing routing = routed(fabric, "weave", 1).routing;
  const SimulatedFabric simulated(fabric);
  save_routing_folder(simulated.sandbox() / "out", fabric, routing, "{}", false);
  SubnetManager manager(simulated, "file", "reassign_lids TRUE\nlfts_file ../out/lfts.dump");
  manager.wait_until_up();
  const Fabric found = simulated.discover();
  EXPECT_NE(net_text(found), net_text(fabric)) << "OpenSM must have moved some LIDs";
  EXPECT_TRUE(simulated.read_tables(found) == routing.tables);
}

}  // namespace
}  // namespace weft::test
