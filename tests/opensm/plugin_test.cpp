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
  save_as_found(simulated.sandbox() / "out", fabric, routing, "{}");
  SubnetManager manager(simulated, "file", "reassign_lids TRUE\nlfts_file ../out/lfts.dump");
  manager.wait_until_up();
  const Fabric found = simulated.discover();
  EXPECT_NE(net_text(found), net_text(fabric)) << "OpenSM must have moved some LIDs";
  EXPECT_TRUE(simulated.read_tables(found) == routing.tables);
}

// The manual's block that starts with this text, with OpenSM's folder moved into the sandbox.
std::string recipe(const Sandbox& sandbox, const std::string& start) {
  return sandbox.output("sed -n '/^" + start +
                        "/,/^```/p' '" WEFT_SOURCE_DIR "/docs/opensm.md' | sed \"\\$d; s#/etc/opensm#$PWD#\"");
}

TEST(FileEngine, TheManualsLinesNeverBringInMinhop) {
  const SimulatedFabric simulated(fabric_of("torus:5x5"));
  SubnetManager manager(simulated, "minhop", recipe(simulated.sandbox(), "routing_engine file"));
  manager.wait_for("No routing engine able");
  EXPECT_EQ(occurrences(manager.log(), "SUBNET UP"), 0U);
}

TEST(FileEngine, TheManualsScriptTakesAPlanStageByStage) {
  const SimulatedFabric simulated(fabric_of("torus:5x5"));
  const Sandbox& sandbox = simulated.sandbox();
  sandbox.output(
      "weft route sim.net --engine updown -o old; cp old/lfts.dump .; ln lfts.dump opened; weft whatif old --fail "
      "s2-2:2 -o new;"
      "weft update old new -o plan; test -d plan/stage-2; mkdir bin");
  SubnetManager manager(simulated, "minhop", recipe(sandbox, "routing_engine file"));
  manager.wait_until_up();
  // These reach only this test's OpenSM and fabric.
  write_text(sandbox / "bin/pkill", fmt::format("#!/bin/sh\nkill \"$1\" {}\n", manager.process().id()));
  write_text(sandbox / "bin/dump_fts", "#!/bin/sh\nPATH=${PATH#*:} LD_PRELOAD=" WEFT_UMAD2SIM " dump_fts\n");
  write_text(sandbox / "bin/sleep", "#!/bin/sh\nPATH=${PATH#*:} sleep 0.1\n");
  write_text(sandbox / "apply", recipe(sandbox, "#!.bin.sh"));
  const std::string apply = simulated.environment() + "chmod +x bin/*; PATH=$PWD/bin:$PATH sh apply ";
  sandbox.output(apply + "plan");
  EXPECT_TRUE(simulated.read_tables(simulated.discover()) == load_routing(sandbox / "new").routing.tables);
  EXPECT_EQ(read_file(sandbox / "opened"), read_file(sandbox / "old/lfts.dump")) << "a file in use was written over";

  sandbox.output("weft route sim.net --engine ecube -o lanes; weft update lanes lanes -o unfit; rm -r plan/stage-1");
  for (const char* plan : {"plan", "unfit"}) EXPECT_NE(sandbox.run(apply + plan).status, 0) << plan;
  EXPECT_EQ(read_file(sandbox / "lfts.dump"), read_file(sandbox / "new/lfts.dump"));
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

TEST(Preflight, IsNotReadyForWhatWouldBeLostOrUnsafe) {
  const Sandbox sandbox;
  sandbox.output("weft route torus:5 -o old; weft route torus:5x5 --engine minhop --allow-loops -o loops || true");
  const auto said = [&](const std::string& before, const std::string& after) {
    write_text(sandbox / "conf", before + "\n" + read_file(WEFT_SOURCE_DIR "/examples/opensm.conf") + after + "\n");
    return sandbox
        .run("weft preflight conf --plugin '" WEFT_BINARY_DIR "/libweft_opensm.so' --opensm '" WEFT_OPENSM "'")
        .out;
  };
  const std::string options = "event_plugin_options vls=4 ";
  EXPECT_THAT(said("", options + "adopt=old rollback=old save=new metrics=weft.prom"), testing::StartsWith("READY"));
  std::vector<std::array<std::string, 3>> cases{
      {"event_plugin_name monitor", "", "drops monitor"},
      {"event_plugin_options port=9100", "", "drops port"},
      {"qos FALSE\nqos_sl2vl 0,15,15", "", "discards SL 1, 2"},
      {"", "packet_life_time 0x14", "live for ever"},
      {"", "leaf_head_of_queue_lifetime 20", "live for ever"},
      {"", "routing_engine weft", "no_fallback"},
      {"", "routing_engine ar_ftree\n" + options + "audit", "has no engine 'ar_ftree'"},
      {"", "cn_guid_file absent", "cn_guid_file: absent"},
      {"", options + "adopt=old save=./old", "would overwrite what adopt="},
      {"", options + "rollback=old state=old", "would overwrite what rollback="},
      {"", options + "rollback=loops", "does not pass"}};
  for (const std::string key : {"adopt", "rollback", "drain", "flows", "jobs", "order", "shape", "metrics"})
    cases.push_back({"", options + key + "=no/such", key + ": "});
  for (const auto& [before, after, found] : cases)
    EXPECT_THAT(said(before, after), testing::AllOf(testing::StartsWith("NOT READY"), HasSubstr(found)));
}

}  // namespace
}  // namespace weft::test
