// Changes to a live subnet, judged by what is read back from the switches after every routing pass.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include <weft/update.hpp>
#include "routing/carry_over.hpp"
#include "support/fabrics.hpp"
#include "support/live_subnet.hpp"
#include "support/read_back.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;

class PluginStages : public testing::TestWithParam<const char*> {};

TEST_P(PluginStages, NoStepCanLoopAndAReturnLosesNoPair) {
  LiveSubnet subnet(GetParam());
  subnet.start("weft", "save=saved steady=0");
  const PathSls sls = subnet.held.routing.sls;
  Random random(3);
  std::vector<ChannelId> dead;
  for (unsigned event = 0; event < case_count("WEFT_CABLE_EVENTS", 4) && !HasFailure(); ++event) {
    // Fabrics of degree three and more stay in one piece.
    const bool returns = random.below(2) < dead.size();
    if (!returns) dead.insert(dead.begin(), ChannelId{random.below(subnet.fabric.channels.size())});
    if (!returns && dead.size() == 2 && (dead[0] == dead[1] || dead[0] == subnet.fabric.channels[dead[1]].reverse)) {
      dead.erase(dead.begin());
      continue;
    }
    subnet.set_cable(returns ? dead.back() : dead.front(), returns);
    if (returns) dead.pop_back();
    subnet.sweep(!returns);
    EXPECT_TRUE(check(subnet.held.fabric, subnet.held.routing).mixed_sl_safe());
    expect_switches_hold_the_proof(subnet.simulated, *subnet.manager);
    EXPECT_TRUE(load_routing_folder(subnet.file("saved")).routing.sls == sls);
  }
}

INSTANTIATE_TEST_SUITE_P(OnFourShapes, PluginStages,
                         testing::Values("fattree:k=6", "dragonfly:a=4,h=2,p=1", "torus:5x5",
                                         "random:switches=24,degree=4"));

TEST(PluginUpdate, AdoptsARunningClusterAndRollsBack) {
  LiveSubnet subnet("dragonfly:a=4,h=2,p=1");
  subnet.only_hosts = true;
  subnet.start("nue", "audit save=saved\nnue_max_num_vls 1");
  std::filesystem::rename(subnet.file("saved"), subnet.file("old"));
  const ForwardingTables old = subnet.held.routing.tables;
  subnet.start("weft", "save=saved adopt=old", true);
  EXPECT_GT(subnet.judge_until_done(false), 2U);
  expect_switches_hold_the_proof(subnet.simulated, *subnet.manager);
  subnet.start("weft", "save=saved rollback=old", true);
  EXPECT_GT(subnet.judge_until_done(false), 2U);
  EXPECT_TRUE(subnet.held.routing.tables == old);
  EXPECT_THAT(subnet.manager->log(), HasSubstr("the rollback is complete"));
}

TEST(PluginUpdate, CopesWithARestartAFailureAndALostUpdateInMidPlan) {
  LiveSubnet subnet("torus:5x5");
  subnet.start("weft-updown", "save=saved");
  subnet.start("weft-weave", "save=saved", true);
  ASSERT_FALSE(subnet.judge_pass(false));
  subnet.release();
  ASSERT_FALSE(subnet.judge_pass(false));
  kill(subnet.manager->process().id(), SIGKILL);
  subnet.release();
  subnet.start("weft-weave", "save=saved", true);
  ASSERT_FALSE(subnet.judge_pass(false));

  // It gets no entries, so the others must get none beyond this stage.
  const Node& deaf = subnet.fabric.node(SwitchId{7});
  subnet.simulated.drop_packets(deaf, forwarding_attribute);
  subnet.set_cable(ChannelId{50}, false);
  std::filesystem::remove(subnet.file("gate"));
  kill(subnet.manager->process().id(), SIGHUP);
  subnet.release();
  subnet.manager->wait_for("are not acknowledged", 2);
  const std::string log = subnet.manager->log();
  EXPECT_EQ(log.find("the switches hold stage", log.find("are not acknowledged")), std::string::npos);
  subnet.simulated.drop_packets(deaf, forwarding_attribute, false);
  subnet.manager->wait_for("the switches hold the proven routing");
  subnet.manager->sweep();
  expect_switches_hold_the_proof(subnet.simulated, *subnet.manager);
  EXPECT_FALSE(std::filesystem::exists(subnet.file("weft/stage")));
}

TEST(PluginUpdate, WaitsOutThePauseAndTellsItsMonitor) {
  LiveSubnet subnet("torus:5x5");
  subnet.start("weft-updown", "save=saved");
  subnet.start("weft-weave", "save=saved pause=3000 metrics=weft.prom", true);
  ASSERT_FALSE(subnet.judge_pass(false));
  const ForwardingTables first = subnet.held.routing.tables;
  subnet.release();
  subnet.manager->wait_for("SUBNET UP");
  subnet.begin_sweep();
  ASSERT_FALSE(subnet.judge_pass(false));
  EXPECT_TRUE(subnet.held.routing.tables == first);
  EXPECT_THAT(read_file(subnet.file("weft.prom")),
              testing::AllOf(HasSubstr("\nweft_stage 1\n"), HasSubstr("\nweft_lost_pairs 0\n"),
                             HasSubstr("\nweft_verdict{name=\"deadlock_free\"} 1\n")));
  subnet.release();
}

TEST(PluginUpdate, BringsADamagedTreeUpFirstAndBalancesItAfterwards) {
  const Fabric fabric = racked("fattree:k=14,p=6", 1, 0.02);
  const SimulatedFabric simulated(fabric);
  SubnetManager manager(simulated, "weft", "event_plugin_options pause=0.1 save=saved");
  manager.wait_for("the switches hold the proven routing");
  const std::string log = manager.log();
  const std::size_t up = log.find("SUBNET UP");
  EXPECT_THAT(log.substr(0, up), HasSubstr("a better balanced one follows"));
  EXPECT_THAT(log.substr(up), HasSubstr("no mix of old and new entries can loop; no working pair is dropped"));
  const SavedRouting held = read_back(simulated);
  EXPECT_TRUE(held.routing.tables == routed(held.fabric).routing.tables);
}

TEST(PluginUpdate, DrainsWhatItsFileNamesAndWhatFlapsAndRebalances) {
  LiveSubnet subnet("fattree:k=6");
  subnet.start("weft", "save=saved drain=drain steady=600");
  const SwitchId spine = id_at<SwitchId>(subnet.fabric.switches.size() - 1);
  const std::string leaf = subnet.fabric.node(subnet.fabric.endpoints[EndpointId{}].at).name;
  write_text(subnet.file("drain"), fmt::format("# Monday\r\n{}\r\n\r\n{}\r\n", subnet.fabric.node(spine).name, leaf));
  subnet.sweep(false);
  subnet.manager->wait_for("is drained, and can be pulled");
  EXPECT_THAT(last_line_with(*subnet.manager, "is NOT drained"), HasSubstr("would cut off 3 hosts"));
  for (ChannelId id : subnet.fabric.leaving(spine)) EXPECT_EQ(subnet.routes_on(id), 0U);
  EXPECT_TRUE(check(subnet.held.fabric, subnet.held.routing).fit_to_install());

  std::filesystem::remove(subnet.file("drain"));
  const ChannelId flapping = subnet.fabric.leaving(spine).first;
  for (int loss = 1; loss <= 3; ++loss) {
    for (bool plugged : {false, true}) {
      subnet.set_cable(flapping, plugged);
      subnet.manager->sweep();
    }
    write_text(subnet.file("weft/rebalance"), "");
    subnet.manager->sweep();
    subnet.held = read_back(subnet.simulated);
    EXPECT_EQ(subnet.routes_on(flapping) == 0, loss == 3) << loss;
  }
  EXPECT_EQ(occurrences(subnet.manager->log(), "rebalancing, as asked"), 3U);
}

}  // namespace
}  // namespace weft::test
