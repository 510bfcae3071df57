// The plugin among a site's own settings and plugins.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <weft/verify.hpp>

#include <weft/control.hpp>
#include "support/fabrics.hpp"
#include "support/read_back.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Site, AnotherPluginsOptionsDoNotStopTheRouting) {
  const SimulatedFabric simulated(fabric_of("torus:5x5"));
  SubnetManager manager(simulated, "weft",
                        "event_plugin_name other_plugin weft_opensm\nevent_plugin_options --db=/x threads=auto vls=1");
  manager.wait_until_up();
  EXPECT_THAT(manager.log(), AllOf(HasSubstr("'--db=/x' is left to other plugins"), HasSubstr("weave on 1 VL")));

  EXPECT_EQ(parse_options("port=9100 vls=2").request.options.vls, 2U);
  const PluginOptions prefixed = parse_options("save=yes audit weft.vls=2", false);
  EXPECT_TRUE(prefixed.save.empty() && !prefixed.audit && prefixed.warnings.empty() &&
              prefixed.request.options.vls == 2);
  EXPECT_THAT(error_of([] { parse_options("weft.vlz=2", false); }), HasSubstr("did you mean 'vls'"));
}

TEST(Site, HopWeightsAreHonouredAndReadAgain) {
  for (const char* spec : {"torus:4x4", "fattree:k=4", "dragonfly:a=4,h=2,p=1"}) {
    const Fabric fabric = fabric_of(spec);
    const SimulatedFabric simulated(fabric);
    write_text(simulated.sandbox() / "weights", "");
    SubnetManager manager(simulated, "weft", "event_plugin_options save=saved\nhop_weights_file ../weights");
    manager.wait_until_up();
    for (ChannelId heavy : {ChannelId{1}, ChannelId{6}}) {
      const auto routes = [&] {
        const SavedRouting held = read_back(simulated);
        return loads_of(held.fabric, held.routing).routes[heavy];
      };
      EXPECT_GT(routes(), 0U) << spec;
      write_text(simulated.sandbox() / "weights",
                 fmt::format("# a slow cable\n0x{:x} {} 20\n", fabric.node(fabric.channels[heavy].from).guid,
                             fabric.exit_ports[heavy]));
      manager.sweep();
      EXPECT_EQ(routes(), 0U) << spec;
      expect_switches_hold_the_proof(simulated, manager);
    }
  }
}

TEST(Site, TheLogAndPreflightNameEachSettingWithNoEffect) {
  const SimulatedFabric simulated(fabric_of("torus:5x5"));
  const std::vector<std::string> files{"root_guid_file", "ids_guid_file", "port_prof_ignore_file"};
  std::string settings = "sm_sl 1\nqos_swe_sl2vl 0,1\n";
  for (const std::string& name : files) settings += name + " guids\n";
  SubnetManager manager(simulated, "weft-ecube", settings);
  manager.wait_until_up();
  manager.sweep();
  const std::string preflight = simulated.sandbox().run("weft preflight sm/osm.conf --opensm /dev/null").out;
  for (const std::string& said : {manager.log(), preflight}) {
    for (const std::string& name : files) EXPECT_EQ(occurrences(said, name + " has no effect"), 1U) << name;
    EXPECT_THAT(said, AllOf(HasSubstr("sm_sl has no effect"), HasSubstr("qos_sl2vl and qos_vlarb have no effect"),
                            HasSubstr("MultiPathRecord always grants SL 0"), Not(HasSubstr("use_ucast_cache"))));
  }
}

TEST(Site, AQueryGetsTheSlThatItAsksForWhereAnyIsSafe) {
  const SimulatedFabric simulated(fabric_of("dragonfly:a=4,h=2,p=1"));
  SubnetManager manager(simulated, "weft-dla", "sm_sl 2");
  manager.wait_until_up();
  EXPECT_THAT(simulated.tool("saquery PR --slid 1 --dlid 20 --sl 1"), testing::ContainsRegex("\tsl[.]+0x1"));
  EXPECT_THAT(manager.log(), Not(HasSubstr("has no effect")));
}

TEST(Site, AHealthyStartLogsTheLoadAndNoError) {
  const Fabric fabric = fabric_of("dragonfly:a=4,h=2,p=2");
  const SimulatedFabric simulated(fabric);
  SubnetManager manager(simulated, "weft");
  manager.wait_until_up();
  const SavedRouting held = read_back(simulated);
  EXPECT_THAT(manager.log(), AllOf(HasSubstr(fmt::format("max_load {} ", loads_of(held.fabric, held.routing).max_load)),
                                   Not(HasSubstr("no_fallback")), Not(HasSubstr("weft: ERR"))));
}

// OpenSM itself confirms each of these.
TEST(Site, PreflightFindsFoldersAndNamesThatOpenSmWouldFailOn) {
  const SimulatedFabric simulated(fabric_of("torus:5"));
  const Sandbox& sandbox = simulated.sandbox();
  sandbox.output("touch file; mkdir locked; chmod a-w locked");
  const std::string here = sandbox.path().string();
  for (const auto& [setting, found, logged] : std::vector<std::tuple<std::string, std::string, std::string>>{
           {"event_plugin_options state=" + here + "/locked", "state: cannot write", "the state is not saved"},
           {"event_plugin_options state=" + here + "/sm", "will not replace it", "the state is not saved"},
           {"event_plugin_options save=" + here + "/file/out", "is not a folder", "is not a folder"},
           {"event_plugin_name a,b,weft_opensm", "only at the first comma", "cannot load plugin 'b,weft_opensm'"}}) {
    SubnetManager manager(simulated, "weft", setting);
    const Outcome outcome = sandbox.run("weft preflight sm/osm.conf --plugin '" WEFT_BINARY_DIR
                                        "/libweft_opensm.so' --opensm '" WEFT_OPENSM "'");
    ASSERT_THAT(outcome.out, AllOf(testing::StartsWith("NOT READY"), HasSubstr(found)));
    manager.wait_for(logged);
  }
}

}  // namespace
}  // namespace weft::test
