#include <fmt/format.h>
#include <gmock/gmock.h>

#include "fabric/distances.hpp"
#include "support/command.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

std::string counts_in(const std::string& text, const std::string& suffix = "") {
  const Sandbox sandbox;
  write_text(sandbox / "g", text);
  const Outcome outcome = sandbox.run("weft info --json g" + suffix);
  if (outcome.status != 0) return outcome.err;
  return fmt::format("{} {} {}", json_at(outcome.out, "/switches"), json_at(outcome.out, "/hosts"),
                     json_at(outcome.out, "/links"));
}

TEST(GraphFiles, GiveTheSameTriangle) {
  EXPECT_EQ(counts_in("# a triangle\na b\nb \"c 1\" {}\n\"c 1\",a\nb a\n"), "3 3 6");
  EXPECT_EQ(counts_in("source;target\r\n0;1\r\n1;2\r\n2;0\r\n2;p=0\r\n", ",p=4"), "3 8 11");
  EXPECT_EQ(counts_in("router 0 node 5 router 1 10 router 2\nrouter 1 node 1 router 0 router 2\nnode 0 router 2\n"),
            "3 3 6");
  EXPECT_EQ(counts_in(R"(<?xml version="1.0"?><graphml xmlns="http://graphml.graphdrawing.org/xmlns">
    <key id="d0" for="node" attr.name="hosts" attr.type="long"/><graph edgedefault="undirected">
    <edge source="a&amp;" target="b"/><node id="a&amp;"><data key="d0">3</data></node><node id="b"/><node id="c"/>
    <!-- two cables --><edge source="b" target="c"/><edge source="b" target="c"/><edge source="c" target="a&amp;"/>
    </graph></graphml>)"),
            "3 5 9");
}

TEST(GraphFiles, AreReadAsOtherToolsWriteThem) {
  EXPECT_EQ(counts_in("% sym\n0 1 1.0\n1 2 0.5\n2 hosts=2\n"), "3 4 6");
  EXPECT_EQ(counts_in("sep=,\nSource,Target,Weight\na,b,1\n,,\nb,c,\n"), "3 3 5");
  EXPECT_EQ(counts_in(R"(<graphml><key id="h" attr.name="hosts"><default>4</default></key>
    <graph edgedefault="undirected"><node id="a"/><node id="b"><data key="h">2.0</data></node>
    <edge source="a" target="b"/><edge source="b" target="a"/></graph></graphml>)"),
            "2 6 8");
}

TEST(GraphFiles, GraphMlMayBeOneLongLine) {
  std::string text = "\xef\xbb\xbf<?xml version='1.0'?><graphml><graph edgedefault='undirected'>";
  for (int i = 0; i < 5000; ++i)
    text += fmt::format("<node id='n{0}'/><edge source='n{0}' target='n{1}'/>", i, (i + 1) % 5000);
  EXPECT_EQ(counts_in(text + "</graph></graphml>"), "5000 5000 10000");
}

TEST(GraphFiles, MistakesAreNamed) {
  for (const auto& [text, cause] :
       {std::pair("a b\nb c d\n", "g:2: expected two switch names"),
        {"a b\na p=many\n", "g:2: the number of hosts"},
        {"a b\na p=4\na p=2\n", "g:3: this switch was given another"},
        {"router 0 node 1\nrouter 1 node 1\n", "g:2: node 1 is on two routers"},
        {"<graphml>\n<graph>\n<node id=", "g:3: this is not well-formed XML"},
        {"<graphml><graph><node id='a'><graph/></node></graph></graphml>", "has several"},
        {"<graphml><graph><node id='a'/><edge source='a' target='x'/></graph></graphml>", "'x', which is no node"}}) {
    EXPECT_THAT(counts_in(text), testing::HasSubstr(cause));
  }
}

TEST(SlimFly, IsRegularWithADiameterOfTwo) {
  for (unsigned q : {3U, 4U, 5U, 7U, 8U, 9U, 11U, 13U, 16U, 27U}) {
    const Fabric fabric = fabric_of(fmt::format("slimfly:q={},p=1", q));
    ASSERT_EQ(fabric.switches.size(), 2 * q * q);
    for (SwitchId at : {SwitchId{0}, SwitchId{q + 2}, SwitchId{2 * q * q - 1}}) {
      EXPECT_EQ(2 * fabric.leaving(at).size(), q % 4 == 1 ? 3 * q - 1 : q % 4 == 3 ? 3 * q + 1 : 3 * q) << q;
      EXPECT_EQ(std::ranges::max(distances_from(fabric, {at}).hops), 2) << q;
    }
  }
  EXPECT_THAT(error_of([] { generate("slimfly:q=6"); }), testing::HasSubstr("power of a prime"));
}

}  // namespace
}  // namespace weft::test
