#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>
#include <set>

#include <weft/formats.hpp>
#include <weft/verify.hpp>

#include "rig/subnet_rig.hpp"
#include "support/command.hpp"
#include "support/fabrics.hpp"
#include "support/read_back.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

void set_cable(SimulatedFabric& simulated, const Fabric& fabric, SwitchId at, Port port, bool plugged) {
  plugged ? simulated.replug(fabric.node(at), port) : simulated.unplug(fabric.node(at), port);
}

std::vector<unsigned> sample_sls(const SimulatedFabric& simulated) {
  const Fabric found = simulated.discover();
  std::vector<unsigned> sls;
  for (std::uint32_t host = 0; host < 10; ++host) {
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): each takes a query
    sls.push_back(simulated.path_sl(found.endpoints[EndpointId{host}].address.lid,
                                    found.endpoints[EndpointId{found.host_count - 1 - 2 * host}].address.lid));
  }
  return sls;
}

void cut_ring_twice(SimulatedFabric& simulated, const Fabric& torus) {
  for (std::uint32_t at : {6U, 8U}) {
    for (ChannelId id : torus.leaving(SwitchId{at})) {
      if (raw(torus.channels[id].to) == at + 1)
        set_cable(simulated, torus, SwitchId{at}, torus.channels[id].from_port, false);
    }
  }
}

TEST(PluginLife, SlsSurviveDamageARestartAndAFailover) {
  const Fabric fabric = fabric_of("torus:5x5");
  SimulatedFabric simulated(fabric);
  auto master = std::make_unique<SubnetManager>(simulated, "weft-ecube", "sm_priority 9");
  master->wait_until_up();
  const std::vector<unsigned> sls = sample_sls(simulated);
  EXPECT_GT(std::set(sls.begin(), sls.end()).size(), 1U);

  cut_ring_twice(simulated, fabric);
  master->sweep();
  EXPECT_THAT(master->log(), HasSubstr("takes weave's routes"));
  EXPECT_EQ(sample_sls(simulated), sls);

  // Under this engine only the state can bring them back.
  master->stop();
  master = std::make_unique<SubnetManager>(simulated, "weft-weave", "sm_priority 9");
  master->wait_until_up();
  EXPECT_EQ(sample_sls(simulated), sls);

  SubnetManager standby(simulated, "weft-ecube",
                        "sminfo_polling_timeout 200\npolling_retry_number 2\ntransaction_timeout 200", "standby",
                        simulator_name(fabric.node(SwitchId{12})));
  standby.wait_for("Entering STANDBY state");
  // Under ibsim a question to a master half way out is never answered and never times out. So the standby is paused,
  // and its last question has time to arrive.
  master->sweep();
  kill(standby.process().id(), SIGSTOP);
  usleep(200'000);
  master->stop();
  kill(standby.process().id(), SIGCONT);
  standby.wait_until_up();
  EXPECT_EQ(sample_sls(simulated), sls);
}

TEST(PluginLife, HostsAndSwitchesComeAndGo) {
  for (const char* settings : {"lmc 1", "use_ucast_cache TRUE", "qos FALSE", "max_op_vls 2"}) {
    SCOPED_TRACE(settings);
    const Fabric fabric = fabric_of("dragonfly:a=3,h=1,p=2");
    SimulatedFabric simulated(fabric);
    SubnetManager manager(simulated, "weft", std::string("event_plugin_options save=saved\n") + settings);
    manager.wait_until_up();
    const auto max_load = [&] {
      const SavedRouting held = read_back(simulated);
      return static_cast<double>(loads_of(held.fabric, held.routing).max_load);
    };
    const double first = max_load();
    set_cable(simulated, fabric, SwitchId{4}, 1, false);
    manager.sweep();
    // A whole group splits off.
    for (bool plugged : {false, true}) {
      for (const Channel& channel : fabric.channels) {
        if (raw(channel.from) >= 9 && raw(channel.to) < 9)
          set_cable(simulated, fabric, channel.from, channel.from_port, plugged);
      }
      manager.sweep();
      expect_switches_hold_the_proof(simulated, manager);
    }
    set_cable(simulated, fabric, SwitchId{4}, 1, true);
    manager.sweep();
    expect_switches_hold_the_proof(simulated, manager);
    EXPECT_LE(max_load(), 1.05 * first);
    EXPECT_THAT(manager.log(), Not(HasSubstr("weft: ERR")));
  }
}

TEST(PluginLife, ASiteThatNeedsItsOwnSlsKeepsThem) {
  for (const auto& [key, text, cause] :
       {std::tuple("partition_config_file", "Default=0x7fff,ipoib,sl=3 : ALL=full;\n", "partition 0x7fff"),
        {"qos_policy_file", "qos-ulps\ndefault : 3\nend-qos-ulps\n", "the QoS policy"}}) {
    const SimulatedFabric simulated(fabric_of("torus:5x5"));
    write_text(simulated.sandbox() / "site", text);
    SubnetManager manager(simulated, "weft", std::string(key) + " ../site\nqos_sl2vl 0,1,2,5,4,5,6,7,0,1,2,3,4,5,6,7");
    manager.wait_until_up();
    EXPECT_THAT(manager.log(),
                AllOf(HasSubstr(std::string("limited to one lane: ") + cause), HasSubstr("on 1 VL and 1 SL")));
    EXPECT_EQ(sample_sls(simulated), std::vector<unsigned>(10, 3));
    EXPECT_THAT(simulated.tool("smpquery -D sl2vl 0 2"), HasSubstr("| 0| 1| 2| 5| 4|"));
  }
}

TEST(PluginLife, CanBeToldToKeepTheOldTables) {
  const SimulatedFabric simulated(fabric_of("torus:5x5"));
  SubnetManager manager(simulated, "weft-ecube", "event_plugin_options fallback=keep");
  manager.wait_until_up();
  const std::vector<unsigned> sls = sample_sls(simulated);
  manager.configure("qos FALSE");
  manager.sweep();
  EXPECT_THAT(manager.log(), AllOf(HasSubstr("ecube cannot route"), HasSubstr("keeping the old tables"),
                                   Not(HasSubstr("engine weave"))));
  EXPECT_EQ(sample_sls(simulated), sls);
}

TEST(PluginLife, MulticastTreesJoinEveryMemberAndCloseNoLoop) {
  for (const char* options : {"vls=1", "vls=4"}) {
    const Fabric fabric = shuffled("torus:5x5");
    SimulatedFabric simulated(fabric);
    SubnetManager manager(simulated, "weft", std::string("log_flags 0x43\nevent_plugin_options save=saved ") + options);
    manager.wait_until_up();
    simulated.join_broadcast_group(simulated.discover());
    const Channel& cut = fabric.channels[load_routing_folder(manager.folder() / "saved").routing.backbone[SwitchId{7}]];
    set_cable(simulated, fabric, cut.from, cut.from_port, false);
    manager.sweep();

    expect_switches_hold_the_proof(simulated, manager);
    SavedRouting saved = load_routing_folder(manager.folder() / "saved");
    saved.routing.multicast = read_back(simulated).routing.multicast;
    EXPECT_EQ(saved.routing.multicast->at(0).ports.size(), 25U + 2 * 24);
    EXPECT_EQ(check(saved.fabric, saved.routing).multicast, MulticastVerdict::safe);
    if (!saved.routing.needs_only_tables()) continue;
    save_as_found(simulated.sandbox() / "out", saved.fabric, saved.routing, "{}", Storage::text_with_exports);
    EXPECT_TRUE(ibdmchk_finds_no_loop(simulated.sandbox(), "out", "-a -M"));
  }
}

TEST(PluginLife, ItsMemoryDoesNotGrowWithEvents) {
  const unsigned events = case_count("WEFT_SOAK_EVENTS", 10);
  const Fabric fabric = shuffled("torus:5x4");
  SimulatedFabric simulated(fabric);
  SubnetManager manager(simulated, "weft");
  manager.wait_until_up();
  std::vector<long> kilobytes;
  for (unsigned event = 0; event < events; ++event) {
    const Channel& channel = fabric.channels[id_at<ChannelId>(event / 2 % fabric.channels.size())];
    set_cable(simulated, fabric, channel.from, channel.from_port, event % 2 == 1);
    manager.sweep();
    const std::string status = read_file(fmt::format("/proc/{}/status", manager.process().id()));
    kilobytes.push_back(std::stol(status.substr(status.find("VmRSS:") + 6)));
  }
  EXPECT_THAT(manager.log(), AllOf(Not(HasSubstr("weft: ERR")), Not(HasSubstr("SLs CHANGE"))));
  if (events >= 100) EXPECT_LE(kilobytes.back(), kilobytes[events / 5] + 1024);
}

TEST(AuditMode, JudgesOpenSmsOwnEnginesAndSavesThem) {
  for (const auto& [engine, safe] : {std::pair("minhop", false), {"lash", true}}) {
    const SimulatedFabric simulated(fabric_of("dragonfly:a=4,h=2,p=1"));
    SubnetManager manager(simulated, engine, "event_plugin_options audit save=saved");
    manager.wait_until_up();
    EXPECT_THAT(last_line_with(manager, "audit of"), AllOf(HasSubstr(engine), HasSubstr(safe ? ": SAFE" : ": UNSAFE")));
    const Sandbox& sandbox = simulated.sandbox();
    EXPECT_EQ(sandbox.run("weft check sm/saved -o out --export ibdm").status, safe ? 0 : 1);
    EXPECT_EQ(ibdmchk_finds_no_loop(sandbox, "out"), safe);
    const SavedRouting saved = load_routing_folder(sandbox / "out");
    for (EndpointId host : id_range<EndpointId>(1, 12)) {
      EXPECT_EQ(saved.routing.sls.sl(host, TargetId{30}),
                simulated.path_sl(saved.fabric.endpoints[host].address.lid, saved.fabric.lid(TargetId{30})));
    }
    EXPECT_EQ(json_at(sandbox.run("weft sim out --load 0.05 --json").out, "/points/0/state"), "\"steady\"");
  }
}

}  // namespace
}  // namespace weft::test
