#include <fmt/core.h>
#include <gmock/gmock.h>

#include <weft/analysis.hpp>

#include "fabric/names.hpp"
#include "support/fabrics.hpp"
#include "support/read_back.hpp"

namespace weft::test {
namespace {

TEST(PluginJobs, ANewJobsFileSteersTheRoutesWithNoSignal) {
  const SimulatedFabric simulated(racked("fattree:k=6"));
  const Sandbox& sandbox = simulated.sandbox();
  const std::string hosts = "node[0000,0004,0009-0010,0013,0018-0020,0027,0031,0036-0037,0045,0049]";
  SubnetManager manager(simulated, "weft", "event_plugin_options save=saved jobs=../jobs");
  manager.wait_until_up();
  EXPECT_THAT(manager.log(), testing::HasSubstr("routing without it"));
  const auto bandwidth = [&] {
    const SavedRouting held = read_back(simulated);
    return job_load(held.fabric, held.routing, place_job(held.fabric, {hosts, "*", Collective::shift})).mean_bandwidth;
  };
  EXPECT_LT(bandwidth(), 0.92);

  write_text(sandbox / "jobs", hosts + " shift\n");
  manager.wait_for("SUBNET UP", 2);
  manager.sweep();
  EXPECT_GT(bandwidth(), 0.96);
  EXPECT_THAT(last_line_with(manager, "weft: change"), testing::HasSubstr("change: 0 of"));
  expect_switches_hold_the_proof(simulated, manager);
}

TEST(PluginJobs, OpenSmsOrderFileIsTheOrderOfTheServers) {
  const Fabric fabric = shuffled("fattree:k=6");
  const SimulatedFabric simulated(fabric);
  ServerRules rules;
  Cabling nameless = cabling_of(simulated.discover());
  for (Node& node : nameless.nodes) node.name = "";
  const Fabric found = build_fabric(nameless);
  std::string lines = "# by rack\n";
  for (const std::vector<EndpointId>& server : roles_of(found).compute)
    lines +=
        fmt::format("{:#018x}\n", rules.order_guids.emplace_back(found.endpoints[server.front()].address.port_guid));
  write_text(simulated.sandbox() / "order", lines);
  SubnetManager manager(simulated, "weft", "guid_routing_order_file ../order");
  manager.wait_until_up();
  const SavedRouting held = read_back(simulated);
  EXPECT_EQ(job_speeds(held.fabric, held.routing.tables, roles_of(held.fabric, rules).compute).value().speed[0], 1);
  EXPECT_GT(job_speeds(held.fabric, held.routing.tables, roles_of(held.fabric, rules).compute).value().speed[1], 0.9);
}

}  // namespace
}  // namespace weft::test
