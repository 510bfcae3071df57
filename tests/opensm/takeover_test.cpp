// The plugin on a subnet that something else has routed, and under settings that weaken its proof.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/command.hpp"
#include "support/live_subnet.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class FromEcube : public testing::TestWithParam<const char*> {};

// The parameter is what has become of the state meanwhile.
TEST_P(FromEcube, KeepsTheSlsAndDropsNoPair) {
  LiveSubnet subnet("torus:7x5");
  subnet.start("weft-ecube", "save=saved");
  const PathSls sls = subnet.held.routing.sls;
  subnet.manager->stop();
  subnet.manager.reset();
  subnet.simulated.sandbox().output(std::string("cd sm/weft; sed -i s/engine=ecube/engine=auto/ manifest.json;") +
                                    GetParam());
  subnet.start("weft", "save=saved", true);
  EXPECT_GT(subnet.judge_until_done(false), 2U);
  EXPECT_TRUE(check(subnet.held.fabric, subnet.held.routing).mixed_sl_safe());
  EXPECT_TRUE(load_routing_folder(subnet.file("saved")).routing.sls == sls);
  EXPECT_THAT(subnet.manager->log(), Not(HasSubstr("SLs CHANGE")));
  expect_switches_hold_the_proof(subnet.simulated, *subnet.manager);
}

INSTANTIATE_TEST_SUITE_P(
    WithAnyState, FromEcube,
    testing::Values(":", "sed -i '/\"compact\"/d; s/\"only_sls\",/\"only_sls\"/' manifest.json; rm tables.bin",
                    "rm *"));

void route_with_updn(LiveSubnet& subnet) {
  subnet.only_hosts = true;
  write_text(subnet.simulated.sandbox() / "root", "0x0200000001000000\n");
  subnet.start("updn", "audit save=saved\nroot_guid_file ../root");
}

TEST(Takeover, FromUpdnNoSlChangesAndNoStepLoopsOnSl0) {
  LiveSubnet subnet("torus:5x5");
  route_with_updn(subnet);
  subnet.start("weft", "save=saved", true);
  subnet.judge_until_done(false);
  EXPECT_EQ(load_routing_folder(subnet.file("saved")).routing.sls.highest(), 0);
  EXPECT_TRUE(check(subnet.held.fabric, subnet.held.routing).deadlock_free());
}

TEST(Takeover, AnEngineThatSetsSlsSaysThatTheyChange) {
  LiveSubnet subnet("torus:5x5");
  route_with_updn(subnet);
  subnet.start("weft-ecube", "save=saved metrics=weft.prom");
  EXPECT_THAT(last_line_with(*subnet.manager, "The first stage takes over"),
              AllOf(HasSubstr("CAN LOOP"), Not(HasSubstr("no mix"))));
  EXPECT_THAT(subnet.manager->log(), AllOf(HasSubstr("warning: SLs CHANGE"), HasSubstr("UCX and NCCL break")));
  EXPECT_THAT(read_file(subnet.file("weft.prom")), HasSubstr("sl0_safe\"} 0"));
}

TEST(Takeover, NoOutputOverwritesTheWayBack) {
  LiveSubnet subnet("torus:5x5");
  route_with_updn(subnet);
  const Sandbox& sandbox = subnet.simulated.sandbox();
  sandbox.output("cp -r sm/saved sm/old; cp -r sm/old before");
  for (const char* options :
       {"adopt=old save=./old/", "rollback=old save=old", "adopt=old state=old", "adopt=old metrics=old/lfts.dump"}) {
    subnet.start("weft", options);
    EXPECT_THAT(subnet.manager->log(), HasSubstr("so it is NOT written")) << options;
    EXPECT_EQ(sandbox.run("diff -r before sm/old").out, "") << options;
  }
}

TEST(Pause, StagesAreNotProvenIfPacketsMayOutliveThem) {
  for (const std::string setting : {"packet_life_time", "head_of_queue_lifetime", "leaf_head_of_queue_lifetime"}) {
    LiveSubnet subnet("torus:5x5");
    subnet.start("weft", "save=saved metrics=weft.prom pause=0.01\n" + setting + " 0x14");
    subnet.set_cable(ChannelId{3}, false);
    subnet.sweep(true);
    EXPECT_THAT(last_line_with(*subnet.manager, "weft: change"),
                AllOf(HasSubstr("NOT PROVEN"), HasSubstr(setting + " 0x14 lets a packet live for ever"),
                      Not(HasSubstr("no mix"))));
    EXPECT_THAT(read_file(subnet.file("weft.prom")), HasSubstr("transition_safe\"} 0"));
  }
}

TEST(Pause, CoversTheLifetimeAtPortsToHosts) {
  LiveSubnet subnet("torus:5x5");
  subnet.start("weft-updown", "save=saved");
  subnet.manager->stop();
  SubnetManager manager(subnet.simulated, "weft-weave", "leaf_head_of_queue_lifetime 0x13");
  manager.wait_for("the next follows after");
  EXPECT_THAT(last_line_with(manager, "the next follows after"), testing::ContainsRegex("after (2[.][01]|1[.][5-9])"));
}

}  // namespace
}  // namespace weft::test
