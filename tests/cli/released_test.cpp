// The folders in tests/released were written by Weft 0.1, and are never written again.

#include <gmock/gmock.h>

#include <weft/formats.hpp>

#include <weft/knowledge.hpp>
#include "support/command.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;

class Released : public testing::Test {
 protected:
  Released() { sandbox.output("cp -r '" WEFT_SOURCE_DIR "/tests/released'/* ."); }

  Sandbox sandbox;
};

TEST_F(Released, ARoutingFolderOpensWholeAndIsWrittenAlike) {
  const Outcome checked = sandbox.run("weft check routing --json");
  ASSERT_EQ(checked.status, 0) << checked.err;
  const std::string stored = read_file(sandbox / "routing/verdict.json");
  for (const char* key : {"/deadlock_free", "/reply_safe", "/sl0_safe", "/max_load", "/vls", "/sls", "/engine"})
    EXPECT_EQ(json_at(checked.out, key), json_at(stored, key)) << key;

  ASSERT_EQ(sandbox.run("weft route routing/fabric.net --engine ecube --from routing -o again").status, 0);
  for (const std::string file : {"lfts.dump", "path-sl.dump", "sl2vl.dump", "backbone.dump"})
    EXPECT_EQ(read_file(sandbox / "again" / file), read_file(sandbox / "routing" / file)) << file;
}

TEST_F(Released, RoutingIntoItsFolderLeavesNoStaleExport) {
  ASSERT_EQ(sandbox.run("weft route torus:3x3 -o routing").status, 0);
  for (const char* file : {"fdbs", "paths.psl", "subnet.lst"}) EXPECT_FALSE(exists(sandbox / "routing" / file)) << file;
}

TEST_F(Released, AnImportKeepsItsTreesAndWhatItAssumed) {
  const Routing routing = load_routing(sandbox / "imported").routing;
  EXPECT_TRUE(routing.multicast && !routing.multicast->empty());
  EXPECT_THAT(routing.provenance.knowledge.texts(Certainty::assumed),
              testing::UnorderedElementsAre(assumes_static, assumes_vl_is_sl, assumes_multicast_on_sl0));
}

TEST_F(Released, GroupsInTheOldLayoutAndDrainsOpenWhole) {
  for (const std::string folder : {"b47d150/adaptive", "b47d150/drained"}) {
    const std::string checked = sandbox.output("weft check --json " + folder);
    const std::string stored = read_file(sandbox / folder / "verdict.json");
    for (const char* key : {"/verdict", "/adaptive_entries", "/max_load"})
      EXPECT_EQ(json_at(checked, key), json_at(stored, key)) << folder << key;
  }
  EXPECT_EQ(load_routing(sandbox / "b47d150/drained").routing.provenance.drained.size(), 1U);
}

TEST_F(Released, WhatAnOldImportOverlookedIsAssumed) {
  EXPECT_THAT(sandbox.output("weft check b47d150/imported"), HasSubstr("assuming that no switch routes adaptively"));
  EXPECT_THAT(sandbox.output("weft check b47d150/masked"), HasSubstr("assuming that no switch uses hash-based"));
}

TEST_F(Released, PluginStateKeepsItsSls) {
  const SavedRouting state = load_routing_folder(sandbox / "state", false);
  EXPECT_EQ(state.routing.engine, "ecube");
  EXPECT_GT(state.routing.sls.highest(), 0);
}

TEST_F(Released, ASweepIsReportedWithoutRunningAgain) {
  for (const std::string folder : {"sweep", "b47d150/sweep"}) {
    const std::string results = read_file(sandbox / folder / "results.csv");
    std::filesystem::remove(sandbox / folder / "results.csv");
    sandbox.output("weft sweep ring.study -o " + folder);
    EXPECT_EQ(read_file(sandbox / folder / "results.csv"), results);
    EXPECT_THAT(read_file(sandbox / folder / "report.html"), HasSubstr("A ring"));
  }
}

}  // namespace
}  // namespace weft::test
