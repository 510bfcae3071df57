// Ways in which the switches could come to hold something other than what was proven.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include <weft/formats.hpp>
#include <weft/verify.hpp>

#include "support/command.hpp"
#include "support/fabrics.hpp"
#include "support/read_back.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string saving = "event_plugin_options save=saved\n";

void set_switch(SimulatedFabric& simulated, const Fabric& fabric, SwitchId at, bool plugged) {
  for (ChannelId id : fabric.leaving(at)) {
    plugged ? simulated.replug(fabric.node(at), fabric.exit_ports[id])
            : simulated.unplug(fabric.node(at), fabric.exit_ports[id]);
  }
}

TEST(SwitchesHold, LanesWhoseUpdateWasLostOnceTheyGetThrough) {
  const Fabric fabric = fabric_of("torus:5x5");
  SimulatedFabric simulated(fabric);
  SubnetManager manager(simulated, "weft-ecube", saving);
  manager.wait_until_up();
  simulated.drop_packets(fabric.node(SwitchId{3}), sl2vl_attribute);
  set_switch(simulated, fabric, SwitchId{12}, false);
  manager.sweep();
  EXPECT_THAT(manager.log(), HasSubstr("are not acknowledged, so the switches may NOT hold the last stage"));
  const std::size_t confirmed = occurrences(manager.log(), "the switches hold the proven routing");
  simulated.drop_packets(fabric.node(SwitchId{3}), sl2vl_attribute, false);
  if (!HasFailure()) manager.wait_for("the switches hold the proven routing", confirmed + 1);
  manager.sweep();
  expect_switches_hold_the_proof(simulated, manager);
}

TEST(SwitchesHold, LanesAfterQosIsTurnedOnAndOneAfterItIsTurnedOff) {
  const SimulatedFabric simulated(fabric_of("dragonfly:a=4,h=2,p=1"));
  SubnetManager manager(simulated, "weft", saving + "qos FALSE");
  manager.wait_until_up();
  for (const auto& [setting, engine] :
       {std::pair("qos TRUE", "dla on 2 VLs"), {"qos FALSE\nmax_op_vls 1", "on 1 VL"}}) {
    manager.configure(setting);
    manager.sweep();
    EXPECT_THAT(last_line_with(manager, "weft: engine"), HasSubstr(engine));
    expect_switches_hold_the_proof(simulated, manager);
  }
}

TEST(SwitchesHold, OneLaneOnASwitchThatWasAwayWhenQosWasTurnedOff) {
  const Fabric fabric = fabric_of("dragonfly:a=4,h=2,p=1");
  SimulatedFabric simulated(fabric);
  const std::string one_lane = "qos FALSE\nmax_op_vls 1";
  SubnetManager first(simulated, "weft", saving, "first");
  first.wait_until_up();
  set_switch(simulated, fabric, SwitchId{12}, false);
  first.configure(one_lane);
  first.sweep();
  first.stop();
  SubnetManager second(simulated, "weft", saving + one_lane, "second");
  second.wait_until_up();
  set_switch(simulated, fabric, SwitchId{12}, true);
  second.sweep();
  expect_switches_hold_the_proof(simulated, second);
}

// No second sweep may be needed to put them right.
TEST(SwitchesHold, UnfoldedLanesInTheSweepThatRaisesThePortsVls) {
  const Fabric fabric = fabric_of("dragonfly:a=4,h=2,p=1");
  SimulatedFabric simulated(fabric);
  const std::string settings = saving + "sweep_on_trap FALSE\n";
  SubnetManager narrow(simulated, "weft", settings + "max_op_vls 1");
  narrow.wait_until_up();
  set_switch(simulated, fabric, SwitchId{20}, false);
  narrow.stop();
  SubnetManager manager(simulated, "weft", settings);
  manager.wait_until_up();
  expect_switches_hold_the_proof(simulated, manager);

  set_switch(simulated, fabric, SwitchId{20}, true);
  const std::size_t sweeps = occurrences(manager.log(), "SUBNET UP");
  kill(manager.process().id(), SIGHUP);
  manager.wait_for("SUBNET UP", sweeps + 1);
  manager.wait_for_last_stage();
  EXPECT_THAT(last_line_with(manager, "weft: engine"), HasSubstr(" on 2 VLs"));
  expect_switches_hold_the_proof(simulated, manager);
}

TEST(SwitchesHold, OneLaneIfAPortCanCarryNoMore) {
  const SimulatedFabric simulated(fabric_of("dragonfly:a=4,h=2,p=1"));
  SubnetManager manager(simulated, "weft",
                        "event_plugin_name weft_opensm other_plugin\nevent_plugin_options save=saved narrow=3");
  manager.wait_until_up();
  EXPECT_THAT(manager.log(), AllOf(HasSubstr("runs only 1 VL"), Not(HasSubstr("engine dla"))));
  expect_switches_hold_the_proof(simulated, manager);
}

TEST(SwitchesHold, AConnectedMulticastTreeDespiteTheUnicastCache) {
  const Fabric fabric = fabric_of("dragonfly+:leaves=2,spines=2,p=1,h=2,g=5");
  SimulatedFabric simulated(fabric);
  SubnetManager manager(simulated, "weft", saving + "use_ucast_cache TRUE");
  manager.wait_until_up();
  for (EndpointId lost : id_range<EndpointId>(1, fabric.host_count)) {
    simulated.join_broadcast_group(simulated.discover());
    set_switch(simulated, fabric, fabric.endpoints[lost].at, false);
    manager.sweep();
    std::vector<Guid> members;
    for (EndpointId host : fabric.hosts()) {
      if (host != lost) members.push_back(fabric.endpoints[host].address.port_guid);
    }
    expect_switches_hold_the_proof(simulated, manager, members);
    set_switch(simulated, fabric, fabric.endpoints[lost].at, true);
    manager.sweep();
  }
}

TEST(Takeover, AMasterBackFromStandbyCountsAgainstWhatTheSwitchesHold) {
  const Fabric fabric = fabric_of("torus:5x5");
  const SimulatedFabric simulated(fabric);
  SubnetManager first(simulated, "weft", saving + "sm_priority 5\nsminfo_polling_timeout 3600000");
  first.wait_until_up();
  const ForwardingTables own = simulated.read_tables(simulated.discover());
  SubnetManager second(simulated, "weft-updown", "sm_priority 4\nsminfo_polling_timeout 3600000", "second",
                       simulator_name(fabric.node(SwitchId{12})));
  second.wait_for("Entering STANDBY state");
  first.sweep();
  // Each steps down below the other. Under ibsim a standby that claims the lead waits for ever for its answer.
  first.configure("sm_priority 3");
  kill(first.process().id(), SIGHUP);
  second.wait_until_up();
  const ForwardingTables others = simulated.read_tables(simulated.discover());
  std::size_t differing = 0;
  for (TargetId target : fabric.owner.ids()) {
    for (SwitchId at : fabric.switches.ids()) differing += own.port(at, target) != others.port(at, target) ? 1 : 0;
  }
  ASSERT_GT(differing, 100U);

  const std::size_t earlier = first.log().size();
  const std::size_t sweeps = occurrences(first.log(), "SUBNET UP");
  second.configure("sm_priority 1");
  kill(second.process().id(), SIGHUP);
  first.wait_for("SUBNET UP", sweeps + 1);
  first.wait_for_last_stage();
  const std::string said = first.log().substr(first.log().find("weft: change", earlier), 300);
  EXPECT_THAT(said, AllOf(HasSubstr(fmt::format("change: {} of 1,250 entries", differing)),
                          HasSubstr("no mix of old and new entries can loop")));
  expect_switches_hold_the_proof(simulated, first);
}

void expect_restart_changes_nothing(const Fabric& fabric) {
  SimulatedFabric simulated(fabric);
  SubnetManager first(simulated, "weft");
  first.wait_until_up();
  EXPECT_THAT(first.log(), HasSubstr("change: the switches hold no routing yet"));
  simulated.unplug(fabric.node(fabric.channels.back().from), fabric.channels.back().from_port);
  first.sweep();
  const ForwardingTables repaired = simulated.read_tables(simulated.discover());
  first.stop();
  SubnetManager second(simulated, "weft", saving);
  second.wait_until_up();
  EXPECT_TRUE(simulated.read_tables(simulated.discover()) == repaired);
  EXPECT_THAT(last_line_with(second, "weft: change"), AllOf(HasSubstr("change: 0 of"), HasSubstr("no mix")));
  EXPECT_LT(std::filesystem::file_size(second.folder() / "weft/tables.bin"),
            fabric.owner.size() * (fabric.switches.size() + 2) + 200 * fabric.channels.size());
}

TEST(Takeover, ARestartAfterARepairChangesNothing) {
  for (const char* spec : {"fattree:k=6", "dragonfly:a=4,h=2,p=1", "torus:5x5"})
    expect_restart_changes_nothing(shuffled(spec));
  if (const auto file = real_fabric("two-spine.net")) expect_restart_changes_nothing(load_routable_fabric(*file));
}

TEST(Takeover, ADamagedStateIsNamedAndReplaced) {
  const SimulatedFabric simulated(fabric_of("torus:5x5"));
  SubnetManager first(simulated, "weft");
  first.wait_until_up();
  first.stop();
  simulated.sandbox().output("printf x | dd of=sm/weft/tables.bin bs=1 seek=100 conv=notrunc");
  SubnetManager second(simulated, "weft");
  second.wait_until_up();
  EXPECT_THAT(second.log(),
              AllOf(HasSubstr("tables.bin: the file is damaged"), HasSubstr("no mix of old and new entries can loop")));
  EXPECT_EQ(simulated.sandbox().run("weft check sm/weft").status, 0);
}

// Under weave, nothing but the state could give these SLs.
TEST(Takeover, TheFirstReleasesStateKeepsItsSls) {
  const Sandbox old;
  old.output("cp -r '" WEFT_SOURCE_DIR "/tests/released/state' .");
  const SavedRouting state = load_routing_folder(old / "state", false);
  ASSERT_GT(state.routing.sls.highest(), 0);
  const SimulatedFabric simulated(state.fabric);
  SubnetManager manager(simulated, "weft-weave", "event_plugin_options state=" + (old / "state").string());
  manager.wait_until_up();
  for (EndpointId source : state.fabric.hosts()) {
    for (TargetId target : id_range<TargetId>(0, state.fabric.host_count)) {
      EXPECT_EQ(simulated.path_sl(state.fabric.endpoints[source].address.lid, state.fabric.lid(target)),
                state.routing.sls.sl(source, target));
    }
  }
  EXPECT_TRUE(load_routing_folder(old / "state").routing.sls == state.routing.sls);
}

}  // namespace
}  // namespace weft::test
