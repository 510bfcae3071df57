#include <gmock/gmock.h>

#include "support/command.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(GenCommand, IsSeededAndInfoListsTheDamage) {
  const Sandbox sandbox;
  const std::string gen = "weft gen torus:6x6,p=2 --fail-links 4% --shuffle --seed ";
  EXPECT_EQ(sandbox.run(gen + "1").out, sandbox.run(gen + "1 -o a.net; cat a.net").out);
  EXPECT_NE(sandbox.run(gen + "1").out, sandbox.run(gen + "2").out);
  const std::string info = sandbox.run("weft info a.net --json").out;
  for (const auto& [key, value] : {std::pair("/switches", "36"),
                                   {"/hosts", "72"},
                                   {"/aggregation_nodes", "0"},
                                   {"/links", "141"},
                                   {"/shape/kind", "\"torus\""},
                                   {"/shape/missing_cables", "3"},
                                   {"/warnings", "[]"}}) {
    EXPECT_EQ(json_at(info, key), value);
  }
  EXPECT_EQ(occurrences(sandbox.run("weft info a.net").out, " -> "), 3U);
}

TEST(InfoCommand, ListsSlowCables) {
  const Outcome outcome = Sandbox().run("weft gen mesh:3,p=2 | sed '/(200000002000001)/s/4xEDR/1xEDR/' | weft info -");
  EXPECT_THAT(outcome.out,
              HasSubstr("\"node0000 HCA-1\" (0x0200000002000000) port 1 | runs at 1xEDR, where most run at 4xEDR"));
}

TEST(InfoCommand, AShapeFileSettlesAnAmbiguousCabling) {
  const Sandbox sandbox;
  write_text(sandbox / "groups",
             "\xef\xbb\xbf# a ring of six\r\ngroups\r\ns0 7\r\ns1 7\r\n\"s2\" 3\r\ns3 3\r\ns4 9\r\n0x0200000001000005 "
             "9\r\ngone 9");
  EXPECT_THAT(sandbox.run("weft info torus:6").out, HasSubstr("torus: 6"));
  EXPECT_THAT(sandbox.run("weft info torus:6 --shape groups").out, HasSubstr("dragonfly: 3 groups of 2"));
  EXPECT_THAT(sandbox.run("weft route torus:6 --shape groups").out, HasSubstr("dla on 2 VLs"));
  EXPECT_THAT(sandbox.run("weft info torus:7 --shape groups").err,
              HasSubstr("groups:9: there is no line for switch \"s6\""));
  write_text(sandbox / "places", "coordinates\ns0 0 0\ns1 0 1\ns2 1 1\ns3 1 0\n");
  EXPECT_THAT(sandbox.run("weft info torus:4 --shape places").out, HasSubstr("mesh: 2 x 2"));
}

TEST(RouteCommand, WritesALoopingBaselineOnlyOnRequest) {
  const Sandbox sandbox;
  const Outcome refused = sandbox.run("weft route torus:7 --engine minhop -o out");
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.out, AllOf(HasSubstr("UNSAFE"), HasSubstr("  7. \"s"), HasSubstr("on VL 0, held by \"node")));
  EXPECT_FALSE(std::filesystem::exists(sandbox / "out"));
  EXPECT_EQ(sandbox.run("weft route torus:7 --engine minhop -o out --allow-loops").status, 1);
  EXPECT_EQ(json_at(sandbox.run("weft check out --json").out, "/loop/6/vl"), "0");
}

TEST(RouteCommand, WarnsOfWhatAnEngineIsNotSafeAgainst) {
  const Sandbox sandbox;
  const Outcome d3r = sandbox.run("weft route dragonfly:a=4,h=2,p=2 --engine d3r -o out");
  EXPECT_EQ(d3r.status, 0);
  EXPECT_THAT(d3r.err, AllOf(HasSubstr("not reply_safe"), HasSubstr("The engine auto")));
  EXPECT_THAT(d3r.out, HasSubstr("NOT safe alone"));
  EXPECT_THAT(sandbox.run("weft route torus:5x5 --engine ecube").err,
              AllOf(HasSubstr("path records"), HasSubstr("UCX and NCCL")));
  EXPECT_EQ(sandbox.run("weft route torus:5x5 --sls 1").err, "");
}

TEST(CompareCommand, HasARowForEachEngineOrItsRefusal) {
  const std::string json = Sandbox().run("weft compare torus:5x5 --engines ecube,dla,minhop --json").out;
  EXPECT_EQ(json_at(json, "/rows/0/sls"), "4");
  EXPECT_THAT(json_at(json, "/rows/1/refusal"), HasSubstr("needs a dragonfly"));
  EXPECT_EQ(json_at(json, "/rows/2/deadlock_free"), "false");
}

TEST(WhatifCommand, PutsTheWorstFailureFirst) {
  const Sandbox sandbox;
  const std::string links = sandbox.run("weft route mesh:5,p=2 -o out >log; weft whatif out --each-link --json").out;
  EXPECT_EQ(json_at(links, "/failures/0/hosts_cut_off"), "4");
  EXPECT_EQ(json_at(links, "/failures/3/hosts_cut_off"), "2");
  const std::string named = sandbox.run("weft whatif torus:6,p=2 --fail s0 s3:1 --json").out;
  EXPECT_EQ(json_at(named, "/failures/0/hosts_cut_off"), "3");
  EXPECT_GT(number_at(named, "/failures/0/bandwidth_lost"), 0.25);
  EXPECT_THAT(sandbox.run("weft whatif torus:6 --fail s0:9").err, HasSubstr("no cable in port 9"));
}

TEST(RouteCommand, ReroutesFromAnEarlierFolder) {
  const Sandbox sandbox;
  const std::string json = sandbox
                               .run(
                                   "weft route dragonfly:a=6,h=3,p=2 -o out >log; weft gen dragonfly:a=6,h=3,p=2 "
                                   "--fail-links 1 | weft route - --from out -o out --json")
                               .out;
  EXPECT_EQ(json_at(json, "/sl_changes"), "0");
  EXPECT_NEAR(number_at(json, "/entries_changed") / number_at(json, "/entries"), 0.01, 0.0099);
  EXPECT_EQ(json_at(sandbox.run("weft check out --json").out, "/multicast"), "\"safe\"");
}

}  // namespace
}  // namespace weft::test
