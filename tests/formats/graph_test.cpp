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

TEST(GraphFiles, AreNeverMisreadInSilence) {
  for (const char* path :
       {"0,0 0,1\n0,1 1,1\n", "(0, 0) (0, 1) {}\n(0, 1) (1, 1) {'weight': 2}\n", "leaf 1,spine 1\nleaf 2,spine 1\n",
        "0->1\n1 -> 2\n", "0,1,0\n1,0,1\n0,1,0\n", ",a,b,c\na,0.0,1.0,0.0\nb,1.0,0.0,1.0\nc,0.0,1.0,0.0\n",
        "Links,,\n,,\nWeight, Source, Target\n1.5,a,b\n2,b,c\nTotal,,\n", "3 2\n0 1\n1 2\n",
        "%%MatrixMarket\n3 3 2\n2 1 1\n3 2 1\n", "3 3 4\n0 3\n1 4\n2 5\n3 4\n4 5\n",
        "router 0 node 0 router 1 router 1\nrouter 1 node 1 router 2\nrouter 2 node 2\n",
        R"(graph
        [ node [ id 1 label "a [b]" ] node [ id 2 ] node [ id 3 ]
        edge [ source 1 target 2 ] edge [ source 3 target 2 ] ])",
        R"(<graphml><graph><node id='a'/><node id='g'><graph><node id='b'/><node id='c'/></graph></node>
        <edge source='a' target='b'/><edge source='a' target='c'/></graph></graphml>)"})
    EXPECT_EQ(counts_in(path), "3 3 5") << path;
}

TEST(GraphFiles, GetNoFaultsInvented) {
  const Sandbox sandbox;
  // Sparse networks that nobody planned: a random tree and a few more links.
  for (std::uint64_t seed = 1; seed <= 200; ++seed) {
    Random random(seed);
    SwitchGraph graph;
    const std::uint32_t size = 5 + random.below(30);
    for (std::uint32_t at = 0; at < size; ++at) graph.switches.emplace_back(std::to_string(at), 1);
    for (std::uint32_t at = 1; at < size; ++at) {
      graph.cables.emplace_back(at, random.below(at));
      if (at > 1 && random.below(3) == 0)
        graph.cables.emplace_back(at, (graph.cables.back().second + 1 + random.below(at - 1)) % at);
    }
    EXPECT_EQ(recognise(build_fabric(cabling_of(graph))).faults(), 0U) << seed;
  }
  EXPECT_THAT(sandbox.output("(echo l0 p=1; echo l1 p=1; echo s0 p=1; for l in 0 1 2 3 4 5; do for s in 0 1 2; do echo "
                             "l$l s$s; done; done) >g;"
                             "weft info g,p=0"),
              testing::AllOf(testing::StartsWith("Nothing is missing"), testing::HasSubstr("6 + 3")));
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
        {"<graphml><graph/><graph/></graphml>", "has several"},
        {"0 1 2 3\n1 0\n", "adjacency list"},
        {"0 1 2\n1 2\n", "adjacency list"},
        {"|V|=2\n0 1\n", "Netbench"},
        {"SX6036 a\n P1 -> SX6036 b P2\n", "(.topo) of ibdm"},
        {"graph [\n node [ id 1\n", "truncated"},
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
