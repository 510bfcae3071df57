#include <fmt/core.h>
#include <gmock/gmock.h>

#include <weft/basics.hpp>
#include <weft/formats.hpp>
#include <weft/verify.hpp>

#include "rig/subnet_rig.hpp"
#include "support/command.hpp"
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

TEST(FileEngine, TakesAPlanStageByStage) {
  const SimulatedFabric simulated(fabric_of("torus:5x5"));
  const Sandbox& sandbox = simulated.sandbox();
  const Outcome planned = sandbox.run(
      "weft route sim.net --engine updown -o old >log; cp old/lfts.dump .; weft whatif old --fail s2-2:2 -o new >log; "
      "weft update old new -o plan --json");
  SubnetManager manager(simulated, "file", "lfts_file ../lfts.dump");
  manager.wait_until_up();
  for (int stage = 1; stage <= number_at(planned.out, "/stages"); ++stage) {
    sandbox.run(fmt::format("cp plan/stage-{}/lfts.dump .", stage));
    manager.sweep();
    write_text(sandbox / "held", simulated.tool("dump_fts"));
    EXPECT_THAT(sandbox.run(fmt::format("weft check plan/stage-{} --lfts held --json", stage)).out,
                testing::HasSubstr("\"entries_differing\": 0,"));
  }
}

void expect_subnet_carries_lanes(const std::string& spec, const std::string& engine) {
  SCOPED_TRACE(engine);
  const SimulatedFabric simulated(shuffled(spec));
  SubnetManager manager(simulated, "weft-" + engine);
  manager.wait_until_up();
  const Fabric found = simulated.discover();
  const Routing routing = routed(found, engine).routing;
  EXPECT_TRUE(simulated.read_tables(found) == routing.tables);
  Random random(1);
  for (int sample = 0; sample < 12; ++sample) {
    const EndpointId source{random.below(found.host_count)};
    const TargetId target{random.below(found.host_count)};
    EXPECT_EQ(simulated.path_sl(found.endpoints[source].address.lid, found.lid(target)),
              routing.sls.sl(source, target));

    const Channel& out = found.channels[ChannelId{random.below(found.channels.size())}];
    const std::string where = fmt::format("{} {}", found.node(out.from).port0.lid, out.from_port);
    const std::string tables = simulated.tool("smpquery sl2vl " + where);
    for (Port in : connected_ports(found, out.from)) {
      std::string row = fmt::format("ports: in {:2}, out {:2}: |", in, out.from_port);
      for (unsigned sl = 0; sl < sl_count; ++sl)
        row += fmt::format("{:2}|", routing.lanes.at_turn(out.from, in, out.from_port)[sl]);
      EXPECT_THAT(tables, HasSubstr(row));
    }
    EXPECT_THAT(simulated.tool("smpquery vlarb " + where),
                testing::ContainsRegex(
                    R"(Low priority VL Arbitration Table:.VL    : \|0x0 \|0x1 [^W]*WEIGHT: \|0x40\|0x40\|)"));
  }
}

TEST(Plugin, PathRecordsAndSwitchesCarryTheEnginesLanes) {
  for (const char* engine : {"d3r", "d3r3", "dla"}) expect_subnet_carries_lanes("dragonfly:a=4,h=2,p=1", engine);
  expect_subnet_carries_lanes("torus:6x5", "ecube");
}

TEST(Plugin, LanesNeverFoldSilently) {
  for (const auto& [setting, cause] : {std::pair("qos FALSE", "QoS is off"), {"max_op_vls 1", "runs only 1 VL"}}) {
    const SimulatedFabric simulated(fabric_of("dragonfly:a=4,h=2,p=1"));
    SubnetManager manager(simulated, "weft-dla", setting);
    manager.wait_until_up();
    EXPECT_THAT(manager.log(),
                testing::AllOf(HasSubstr("ERR: dla cannot route: dla needs 2 VLs"), HasSubstr("engine weave on 1 VL")));
    EXPECT_THAT(manager.log(), testing::AllOf(HasSubstr(cause), HasSubstr("The engine weave fits")));
  }
}

TEST(Preflight, FindsWhatWouldKeepThePluginFromRouting) {
  const Sandbox sandbox;
  const auto said = [&](const std::string& edit, const std::string& opensm = WEFT_OPENSM) {
    return sandbox
        .run("sed '" + edit +
             "' '" WEFT_SOURCE_DIR "/examples/opensm.conf' >conf; LD_LIBRARY_PATH='" WEFT_BINARY_DIR
             "' weft preflight conf --opensm " +
             opensm)
        .out;
  };
  EXPECT_THAT(said(""), testing::StartsWith("READY"));
  EXPECT_THAT(said("s/vls=4/vlz=4/"), testing::AllOf(HasSubstr("NOT READY"), HasSubstr("did you mean 'vls'")));
  EXPECT_THAT(said("/^event_plugin_name/d"), HasSubstr("does not list weft_opensm"));
  EXPECT_THAT(said("s/engine weft,/engine weft-dal,/"), HasSubstr("did you mean 'weft-dla'"));
  write_text(sandbox / "other", "OpenSM 5.1.0\n");
  EXPECT_THAT(said("", "other"), testing::AllOf(HasSubstr("NOT READY"), HasSubstr("is OpenSM 5.1.0")));
}

}  // namespace
}  // namespace weft::test
