#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/command.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;

class JobsCommand : public testing::Test {
 protected:
  JobsCommand() { write_text(sandbox / "f", net_text(racked("fattree:k=8"))); }

  Outcome route_with(const std::string& flag, const std::string& text) const {
    write_text(sandbox / "in", text);
    return sandbox.run("weft route f -o r --json " + flag + " in");
  }

  Sandbox sandbox;
};

TEST_F(JobsCommand, EveryReportHasTheFiguresAndTheirLimit) {
  const std::string routed = sandbox.run("weft route f --balance all-pairs -o r --json").out;
  EXPECT_LT(number_at(routed, "/jobs/shift"), 0.9);
  EXPECT_EQ(number_at(routed, "/jobs/limit/shift"), 1);
  EXPECT_EQ(json_at(sandbox.run("weft check r/fabric.net --lfts r/lfts.dump --json").out, "/jobs"),
            json_at(routed, "/jobs"));
  const std::string compared = sandbox.run("weft compare f --with r --engines auto --json").out;
  EXPECT_EQ(json_at(compared, "/rows/0/jobs"), json_at(routed, "/jobs"));
  EXPECT_EQ(number_at(compared, "/rows/1/jobs/shift"), 1);
  EXPECT_EQ(number_at(sandbox.run("weft check r --servers 'node00[0-3]' --json").out, "/jobs/servers"), 40);
  EXPECT_THAT(sandbox.run("weft check r --hosts 'node[0000-0063]' --pattern shift").out, HasSubstr("bottleneck"));
  EXPECT_THAT(sandbox.run("weft info f").out, HasSubstr("128 of 1 rail, from"));
}

TEST_F(JobsCommand, AListedJobRunsNearLinkSpeed) {
  const std::string hosts = "node[0001,0006-0007,0017,0022-0023,0040-0042,0070,0073-0075,0090,0101-0102]";
  const auto slowest = [&] {
    return number_at(sandbox.run("weft check r --json --pattern shift --hosts '" + hosts + "'").out, "/job/bandwidth");
  };
  sandbox.output("weft route f -o r");
  EXPECT_LT(slowest(), 0.95);
  const Outcome told =
      route_with("--jobs", "NODELIST COMMENT\r\n(Resources)\r\n" + hosts + ",gone shift\r\nnode[0120-0121] mine\r\n");
  EXPECT_THAT(told.err, testing::AllOf(HasSubstr("left out 1 server"), HasSubstr("in:4:")));
  EXPECT_GT(slowest(), 0.98);
}

TEST_F(JobsCommand, AShiftDoesNotMindWhichPortsTheUplinksUse) {
  Cabling cabling;
  const auto add = [&](NodeKind kind, const std::string& name, Port ports) {
    return cabling.nodes.add({kind, cabling.nodes.size() + 1, name, ports});
  };
  const std::array spines{add(NodeKind::switch_node, "spine0", 3), add(NodeKind::switch_node, "spine1", 3)};
  for (int number = 0; number < 3; ++number) {
    const NodeId leaf = add(NodeKind::switch_node, fmt::format("leaf{}", number), 4);
    for (int i = 0; i < 2; ++i) {
      const NodeId host = add(NodeKind::adapter, fmt::format("n{}", 2 * number + i), 1);
      cabling.cables.push_back({{Plug{leaf, static_cast<Port>(1 + i)}, Plug{host, 1, {100U + raw(host)}}}});
      cabling.cables.push_back({{Plug{leaf, static_cast<Port>(3 + i)},
                                 Plug{spines.at(number == 1 ? 1 - i : i), static_cast<Port>(1 + number)}}});
    }
  }
  write_text(sandbox / "in", net_text(build_fabric(cabling)));
  sandbox.output("weft route in -o r");
  EXPECT_EQ(number_at(sandbox.run("weft check r --json --pattern shift --hosts 'n[0-5]'").out, "/job/bandwidth"), 1);
}

TEST_F(JobsCommand, AnOrderFileIsTheOrderOfTheFigures) {
  const Outcome told = route_with("--order", "# racks\nnode[0066-0127]\nnode[0000-0031], node0064\n");
  EXPECT_EQ(number_at(told.out, "/jobs/servers"), 95);
}

TEST_F(JobsCommand, FlowsNameTheirEndsInAnyWayAndTheirMistakesByLine) {
  const Fabric fabric = parse_fabric(read_file(sandbox / "f"));
  const Address address = fabric.endpoints[EndpointId{3}].address;
  const std::string good = fmt::format("node0001, \"node0100 HCA-1\", 2.5 # heavy\n{} node0002\nnode0003 {:#x}\n",
                                       address.lid, address.port_guid);
  EXPECT_EQ(route_with("--flows", good).status, 0);
  for (const char* bad : {"node0001", "node0001 nobody", "node0001 node0002 -1", "0x123456789 node0001"}) {
    const Outcome refused = route_with("--flows", good + bad);
    EXPECT_EQ(refused.status, 2) << bad;
    EXPECT_THAT(refused.err, HasSubstr("in:4")) << bad;
  }
}

}  // namespace
}  // namespace weft::test
