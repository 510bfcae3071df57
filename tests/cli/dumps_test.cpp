// The less common things that the diagnostic tools print, and the names in them.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "rig/subnet_rig.hpp"
#include "support/command.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Dumps, EveryFormOfAFabricWithNoSubnetManagerIsRead) {
  const SimulatedFabric simulated(fabric_of("fattree:k=4"));
  const Sandbox& sandbox = simulated.sandbox();
  for (const char* tool :
       {"ibnetdiscover", "ibnetdiscover -f", "ibnetdiscover -p", "ibnetdiscover -s -m", "iblinkinfo", "iblinkinfo -p",
        "iblinkinfo -l", "iblinkinfo --switches-only", "iblinkinfo -l --switches-only"}) {
    write_text(sandbox / "dump", simulated.tool(tool));
    for (const char* filter : {"cat dump", R"(sed -E 's/ +[0-9]+( +[0-9]+\[)/ 0\1/g' dump)", R"(tr '\n' '\r' <dump)"}) {
      const Outcome outcome = sandbox.run(fmt::format("{} | weft info -", filter));
      EXPECT_THAT(outcome.out, HasSubstr("20 switches, 16 hosts, 48 links")) << tool << filter << outcome.err;
    }
  }
}

TEST(Dumps, IblinkinfoOnASickFabric) {
  const Sandbox sandbox;
  write_text(sandbox / "dump", R"dump(Switch: 0x0000000000000010 edge:
           1    1[  ] ==( 4X       10.0 Gbps Active/  LinkUp)==>       2    1[  ] "n1" (Could be 12X Could be 14.0625 Gbps)
           1    2[ 7] ==( 4X   undefined (0) Initialize/  LinkUp)==>      "Port not available"
           1    3[  ] ==(                Down/Disabled)==>             [  ] "" ( )
           1    4[  ] ==( 1X        2.5 Gbps  Armed/  LinkUp) (HOQ:18 VL_Stall:7)==>       3    1[  ] "gate" ( )
CA: n1:
      0x0000000000000021      2    1[  ] ==( 4X       10.0 Gbps Active/  LinkUp)==>       1    1[  ] "edge" ( )
Router: gate:
      0x0000000000000031      3    1[  ] ==( 1X        2.5 Gbps  Armed/  LinkUp)==>       1    4[  ] "edge" ( )
)dump");
  const Outcome outcome = sandbox.run("weft info dump");
  EXPECT_THAT(outcome.out, HasSubstr("1 switch, 1 host, 1 router, 2 links"));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("dump:3: left out 1 port"), Not(HasSubstr("skipped"))));
}

TEST(Dumps, IblinkinfoWithLabelsOrOfOneSwitch) {
  const Sandbox sandbox;
  const std::string link = "[  ] ==( 4X 25.78125 Gbps Active/ LinkUp)==> ";
  write_text(
      sandbox / "dump",
      fmt::format("CA: Reed a:\n 0x0000000000000021 2 B1D0F0/1/1{0} 1 1/1/2[  ] \"edge\" ( Could be 53.125 Gbps)\n"
                  "Switch: 0x0000000000000010 edge:\n 1 1/1/1[  ] ==( Down/ Polling)==> [  ] \"\" ( )\n"
                  " 1 1/1/2{0} 2 B1D0F0/1/1[  ] \"Reed a\" ( Could be 53.125 Gbps)\n",
                  link));
  EXPECT_THAT(sandbox.output("weft info dump"),
              AllOf(testing::StartsWith("1 slow\n"), HasSubstr("port 1/1/2 (2)"), HasSubstr("could be 4xHDR")));
  EXPECT_THAT(sandbox.output("weft health dump --hosts rEED"), HasSubstr("1 slow"));
  write_text(sandbox / "dump", fmt::format("Switch: 0x0000000000000010 edge:\n 1 1{} 2 9[  ] \"core\" ( )\n", link));
  EXPECT_THAT(sandbox.run("weft info dump").err, HasSubstr("iblinkinfo -S"));
}

// Two rings of five switches, with each host in both under one LID and one GUID.
TEST(Dumps, APortOfSeveralPlanesIsOneHostAndEachPlaneIsProved) {
  Cabling cabling = generate("torus:5");
  for (NodeId id : id_range<NodeId>(0, 5)) {
    Node copy = cabling.nodes[id];
    copy.port0 = {copy.guid += 0x100, static_cast<Lid>(100 + raw(id))};
    cabling.nodes.add(copy);
  }
  cabling = cabling_of(build_fabric(cabling));
  for (Cable cable : std::vector(cabling.cables)) {
    for (Plug& end : cable.ends) {
      Node& node = cabling.nodes[end.node];
      node.is_switch() ? void(end.node = NodeId{raw(end.node) + 5}) : void(end.port = node.port_count = 2);
    }
    cabling.cables.push_back(cable);
  }
  const Sandbox sandbox;
  write_text(sandbox / "f.net", net_text(build_fabric(cabling)));
  const Outcome routed = sandbox.run(
      "weft route f.net --vls 1 -o r && weft route f.net --compact -o c && weft check c && weft check f.net --lfts "
      "r/lfts.dump");
  EXPECT_EQ(routed.status, 0) << routed.err;
  EXPECT_THAT(routed.out + routed.err, AllOf(testing::StartsWith("SAFE"), HasSubstr("5 hosts on 2 planes"),
                                             Not(HasSubstr("piece")), Not(HasSubstr("cut off"))));
  // Shortest routes loop, in the second plane alone.
  const Fabric fabric = load_routable_fabric(sandbox / "f.net");
  Routing routing = load_routing(sandbox / "r").routing;
  const Routing looping = shortest_routing(fabric);
  for (TargetId target : fabric.owner.ids()) {
    for (SwitchId at : id_range<SwitchId>(5, 10)) routing.tables.set(at, target, looping.tables.port(at, target));
  }
  save_as_found(sandbox / "loop", fabric, routing, "{}");
  EXPECT_THAT(sandbox.run("weft check f.net --lfts loop/lfts.dump").out, testing::StartsWith("UNSAFE"));
}

TEST(Dumps, LanesAndMulticastAreReadFromTheSwitches) {
  const SimulatedFabric simulated(fabric_of("dragonfly:a=2,h=1,p=2,ports=20"));
  SubnetManager manager(simulated, "weft-dla", "event_plugin_options save=saved");
  manager.wait_until_up();
  const Fabric found = simulated.discover();
  simulated.join_broadcast_group(found);
  manager.sweep();
  const Sandbox& sandbox = simulated.sandbox();
  std::string lanes;
  for (SwitchId at : found.switches.ids()) {
    for (Port port : connected_ports(found, at))
      lanes += simulated.tool(fmt::format("smpquery sl2vl {} {}", found.node(at).port0.lid, port));
  }
  write_text(sandbox / "lanes", lanes);
  write_text(sandbox / "crosses", simulated.tool("dump_fts -M"));
  write_text(sandbox / "masks", simulated.tool("dump_fts -M -n"));
  for (const std::string name : {"crosses", "masks"}) {
    const Outcome outcome = sandbox.run(fmt::format("weft check sm/saved --sl2vl lanes -o of-{0} --mcfdbs {0}", name));
    EXPECT_THAT(outcome.out,
                AllOf(HasSubstr("SAFE: "), HasSubstr("on 2 VLs"), testing::Not(HasSubstr("Multicast is unchecked"))))
        << outcome.err;
    EXPECT_THAT(outcome.err, Not(HasSubstr("skipped")));
    EXPECT_EQ(occurrences(read_file(sandbox / ("of-" + name) / "mcfdbs"), " 0x0"), 6U + 12 + 2 * 5);
    EXPECT_THAT(sandbox.run("head -n -1 " + name + " >cut; weft check sm/saved --mcfdbs cut").err,
                HasSubstr("truncated"));
  }
  EXPECT_EQ(read_file(sandbox / "of-crosses/mcfdbs"), read_file(sandbox / "of-masks/mcfdbs"));
  EXPECT_THAT(sandbox.run("tr -s ' ' <crosses >cut; weft check sm/saved --mcfdbs cut").err, HasSubstr("columns"));
  EXPECT_THAT(sandbox.run("head -n -23 lanes >cut; weft check sm/saved --sl2vl cut").err, HasSubstr("truncated"));
}

TEST(Dumps, AServiceHostOnAnUpperLevelLeavesATreeATree) {
  for (const auto& [spec, upper] :
       {std::pair("dragonfly+:leaves=4,spines=2,p=1,h=0", 4U), {"fattree:k=4,p=1", 9}, {"fattree:k=4", 17}}) {
    Cabling cabling = cabling_of(fabric_of(spec));
    const Port port = ++cabling.nodes[NodeId{upper}].port_count;
    const NodeId host = cabling.nodes.add({NodeKind::adapter, 0x50, "admin", 1});
    cabling.cables.push_back({{Plug{NodeId{upper}, port}, Plug{host, 1, {0x51}}}});
    const Shape shape = recognise(build_fabric(std::move(cabling)));
    EXPECT_EQ(shape.kind, ShapeKind::tree) << spec;
    EXPECT_EQ(shape.faults(), 0U) << spec;
  }
}

TEST(Dumps, ServersMatchWithOrWithoutTheirDomain) {
  const Sandbox sandbox;
  sandbox.output(
      "weft gen mesh:2,p=3 | sed 's/node0000/ant.lab/; s/node0001/bee/; s/node0002/cat.a/; s/node0003/cat.b/;"
      "s/node0004/localhost/' | weft route - -o r");
  const auto ports = [&](const std::string& list) { return sandbox.run("weft check r --json --hosts " + list); };
  EXPECT_EQ(number_at(ports("ant,bee.lab,ant.lab,cat.b").out, "/job/ports"), 3);
  EXPECT_THAT(ports("ant,cat").err, HasSubstr("could be 'cat.a' or 'cat.b'"));
  EXPECT_EQ(ports("bee,ant.other").status, 2);
  const Outcome slurm = sandbox.run("weft info r --export slurm");
  EXPECT_THAT(slurm.out, AllOf(HasSubstr("0005"), Not(HasSubstr("localhost"))));
  EXPECT_THAT(slurm.err, AllOf(HasSubstr("left out 1 host"), HasSubstr("localhost")));
}

TEST(Dumps, AJobsFlowsWithNoRouteAreNamed) {
  const Outcome outcome =
      Sandbox().run("weft gen mesh:2 --fail-links 1 | weft route - -o r >log; weft check r --hosts 'node000[0-1]'");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, AllOf(testing::StartsWith("NO ROUTE for 2 of the job's 2 flows"),
                                 HasSubstr("from \"node0000 HCA-1\" (LID 1) to \"node0001")));
}

}  // namespace
}  // namespace weft::test
