// Switches that do not answer, masters without a state, cables that flap, and the commands that steer the plugin.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/command.hpp"
#include "support/live_subnet.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;

const Node& node_named(const Fabric& fabric, const std::string& name) {
  return fabric.node(switch_ports_named(fabric, name).front().at);
}

// `dump_fts` cannot read a switch that drops its packets, so the master is stopped first.
SavedRouting held_by_deaf(LiveSubnet& subnet, const Node& deaf) {
  kill(subnet.manager->process().id(), SIGKILL);
  subnet.simulated.drop_packets(deaf, forwarding_attribute, false);
  return read_back(subnet.simulated);
}

TEST(Deaf, TwoFailuresBesideASwitchThatTakesNoTablesLeaveNoLoop) {
  const std::array pairs{std::pair("pod0-spine0", "pod2-spine1"), std::pair("pod0-spine1", "pod1-spine0"),
                         std::pair("pod0-spine0", "pod3-spine1")};
  for (const auto& [first, second] :
       std::span(pairs).first(case_count("WEFT_CABLE_EVENTS", 1) > 1 ? pairs.size() : 1)) {
    LiveSubnet subnet("fattree:k=4");
    subnet.start("weft", "save=saved metrics=weft.prom");
    const Node& deaf = node_named(subnet.fabric, "pod0-leaf1");
    subnet.simulated.drop_packets(deaf, forwarding_attribute);
    subnet.simulated.unplug(node_named(subnet.fabric, first), 1);
    kill(subnet.manager->process().id(), SIGHUP);
    subnet.manager->wait_for("Trying again in 2 s");
    subnet.simulated.unplug(node_named(subnet.fabric, second), 1);
    subnet.manager->wait_for("Trying again in 4 s");
    EXPECT_THAT(subnet.manager->log(), HasSubstr("proven against all that it may hold"));
    EXPECT_THAT(read_file(subnet.file("weft.prom")), HasSubstr("\nweft_acknowledged 0\n"));
    EXPECT_THAT(Sandbox().run("weft status --state " + subnet.file("weft").string()).out,
                testing::AllOf(testing::StartsWith("WAITING for 1 switch"), HasSubstr("pod0-leaf1")));
    const SavedRouting held = held_by_deaf(subnet, deaf);
    const Verdict verdict = check(held.fabric, held.routing);
    EXPECT_TRUE(verdict.deadlock_free() && verdict.deadlock_free_all_lids()) << first << ' ' << second;
    // Only the deaf leaf's two hosts may still lack routes.
    EXPECT_LE(verdict.reach.lost_pairs, 2U * 14);
  }
}

TEST(Deaf, ACableStaysDownUntilItsSwitchHasAnswered) {
  LiveSubnet subnet("torus:4x4");
  subnet.start("weft", "save=saved steady=0");
  const Channel& cable = subnet.fabric.channels[ChannelId{30}];
  const Node& deaf = subnet.fabric.node(cable.from);
  const auto state_of_the_port = [&] {
    return subnet.simulated.tool(fmt::format("smpquery portinfo {} {} | grep ^LinkState",
                                             subnet.held.fabric.node(cable.from).port0.lid, cable.from_port));
  };
  subnet.simulated.drop_packets(deaf, forwarding_attribute);
  subnet.set_cable(ChannelId{30}, false);
  kill(subnet.manager->process().id(), SIGHUP);
  subnet.manager->wait_for("Trying again in 1 s");
  subnet.set_cable(ChannelId{30}, true);
  subnet.manager->wait_for("Trying again in 4 s");
  subnet.simulated.drop_packets(deaf, forwarding_attribute, false);
  EXPECT_THAT(state_of_the_port(), HasSubstr("Initialize"));
  subnet.manager->sweep();
  wait_until("the cable", [&] { return occurrences(state_of_the_port(), "Active") == 1; });
  subnet.manager->wait_for_last_stage();
  expect_switches_hold_the_proof(subnet.simulated, *subnet.manager);
}

TEST(Deaf, ANewMasterThatCannotReadASwitchChangesNothing) {
  LiveSubnet subnet("torus:4x4");
  subnet.start("weft-updown", "save=saved");
  const Node& deaf = subnet.fabric.node(SwitchId{5});
  subnet.simulated.drop_packets(deaf, forwarding_attribute);
  subnet.manager->stop();
  subnet.manager.emplace(subnet.simulated, "weft-weave");
  subnet.manager->wait_for("cannot be read", 2);
  EXPECT_TRUE(held_by_deaf(subnet, deaf).routing.tables == subnet.held.routing.tables);
}

class WithoutAState : public testing::TestWithParam<const char*> {};

TEST_P(WithoutAState, ANewMasterStagesFromWhatTheSwitchesHold) {
  LiveSubnet subnet(GetParam());
  subnet.start("weft", "save=saved steady=0");
  subnet.set_cable(ChannelId{21}, false);
  subnet.sweep(true);
  subnet.manager->stop();
  std::filesystem::remove_all(subnet.file("weft"));
  subnet.start("weft", "save=saved seed=2", true);
  EXPECT_GT(subnet.judge_until_done(false), 1U);
  EXPECT_THAT(last_line_with(*subnet.manager, "weft: change:"), testing::Not(HasSubstr("assuming")));
  expect_switches_hold_the_proof(subnet.simulated, *subnet.manager);
}

INSTANTIATE_TEST_SUITE_P(OnThreeShapes, WithoutAState,
                         testing::Values("dragonfly:a=4,h=2,p=1", "torus:6x6", "random:switches=24,degree=4"));

TEST(Flapping, ACableThatIsInInitAtEachSweepIsDrained) {
  LiveSubnet subnet("fattree:k=4");
  subnet.start("weft", "save=saved steady=600");
  for (int bounce = 0; bounce < 3; ++bounce) {
    EXPECT_GT(subnet.routes_on(ChannelId{4}), 0U);
    for (bool plugged : {false, true}) subnet.set_cable(ChannelId{4}, plugged);
    subnet.manager->sweep();
    subnet.held = read_back(subnet.simulated);
  }
  EXPECT_EQ(subnet.routes_on(ChannelId{4}), 0U);
}

TEST(Rollback, IsExtendedToANodeThatHasBootedSinceAndStaysInForce) {
  LiveSubnet subnet("fattree:k=4");
  subnet.only_hosts = true;
  const Endpoint& late = subnet.fabric.endpoints[EndpointId{9}];
  subnet.simulated.unplug(subnet.fabric.node(late.at), late.switch_port);
  subnet.start("updn", "audit save=saved");
  std::filesystem::rename(subnet.file("saved"), subnet.file("old"));
  subnet.simulated.replug(subnet.fabric.node(late.at), late.switch_port);
  subnet.start("weft", "save=saved");
  subnet.start("weft", "save=saved rollback=old", true);
  subnet.judge_until_done(false);
  const SavedRouting old = load_routing_folder(subnet.file("old"));
  const Change change =
      change_between(subnet.held.fabric, carry_over(old.fabric, old.routing, subnet.held.fabric), subnet.held.routing);
  EXPECT_LT(change.share_changed(), 0.2);
  for (bool plugged : {false, true}) {
    subnet.set_cable(ChannelId{4}, plugged);
    subnet.sweep(!plugged);
  }
  EXPECT_THAT(subnet.manager->log(),
              testing::AllOf(HasSubstr("the rollback is complete"), testing::Not(HasSubstr("NOT rolling back"))));
}

TEST(Rollback, OneThatWasRefusedNeverComesLater) {
  LiveSubnet subnet("fattree:k=4");
  subnet.start("weft-updown", "save=saved");
  std::filesystem::rename(subnet.file("saved"), subnet.file("elsewhere"));
  subnet.start("weft", "save=saved rollback=old");
  std::filesystem::rename(subnet.file("elsewhere"), subnet.file("old"));
  subnet.manager->sweep();
  EXPECT_THAT(subnet.manager->log(), testing::AllOf(HasSubstr("NOT rolling back, now or later"),
                                                    testing::Not(HasSubstr("rollback is complete"))));
}

TEST(Commands, DrainUndoAndRebalanceNeedNoOptionAndNoSignal) {
  LiveSubnet subnet("fattree:k=6");
  subnet.start("weft", "save=saved");
  const Sandbox sandbox;
  const auto weft = [&](const std::string& words) {
    return sandbox.run(fmt::format("weft {} --state {}", words, subnet.file("weft").string()));
  };
  const SwitchId spine = switch_ports_named(subnet.fabric, "pod1-spine0").front().at;
  const auto routes = [&] {
    subnet.held = read_back(subnet.simulated);
    return subnet.routes_on(subnet.fabric.leaving(spine).first);
  };
  EXPECT_THAT(weft("status").out, testing::StartsWith("SETTLED"));
  EXPECT_THAT(weft("drain pod1-leaf0").err, HasSubstr("would cut off 3 hosts"));
  EXPECT_EQ(weft("drain pod1-spin0").status, 2);
  EXPECT_THAT(weft("drain pod1-spine0 --wait").out, HasSubstr("pod1-spine0  drained, and can be pulled"));
  EXPECT_EQ(routes(), 0U);
  EXPECT_EQ(weft("drain pod1-spine0 --undo --wait").status, 0);
  EXPECT_EQ(weft("rebalance --wait").status, 0);
  EXPECT_GT(routes(), 0U);
  EXPECT_TRUE(subnet.held.routing.tables == routed(subnet.held.fabric).routing.tables);
  subnet.manager->stop();
  std::filesystem::last_write_time(subnet.file("weft/status.json"),
                                   std::filesystem::file_time_type::clock::now() - std::chrono::minutes(1));
  EXPECT_THAT(weft("status").out, testing::StartsWith("NOT RUNNING"));
  EXPECT_EQ(weft("rebalance --wait").status, 1);
}

// A query that finds no path throws.
TEST(Planning, PathQueriesAreAnsweredMeanwhile) {
  const bool is_full_size = case_count("WEFT_FULL_TORUS", 0) != 0;
  for (const char* engine : {"weft", "weft-ecube"}) {
    LiveSubnet subnet(is_full_size ? "torus:8x8x8,p=2" : "torus:5x5x4");
    subnet.manager.emplace(subnet.simulated, engine, "sweep_on_trap FALSE");
    subnet.manager->wait_until_up();
    const Fabric found = subnet.simulated.discover();
    const Switch& near = found.switches[SwitchId{}];
    const SwitchId gone = id_at<SwitchId>(subnet.fabric.switches.size() / 2 + 3);
    for (ChannelId id : subnet.fabric.leaving(gone)) subnet.set_cable(id, false);
    kill(subnet.manager->process().id(), SIGHUP);
    double longest = 0;
    std::size_t answers = 0;
    while (occurrences(subnet.manager->log(), "the switches hold the proven routing") < 2) {
      const Stopwatch stopwatch;
      subnet.simulated.path_sl(found.endpoints[near.hosts.first].address.lid,
                               found.endpoints[found.switches[SwitchId{1}].hosts.first].address.lid);
      longest = std::max(longest, stopwatch.seconds());
      ++answers;
    }
    fmt::print("{}: {} answers, the slowest after {:.2f} s\n{}\n", engine, answers, longest,
               last_line_with(*subnet.manager, "weft: change:"));
    EXPECT_GT(answers, 0U);
    EXPECT_THAT(subnet.manager->log(), testing::Not(HasSubstr("for a later stage")));
  }
}

}  // namespace
}  // namespace weft::test
