#include <gmock/gmock.h>

#include <csignal>

#include "support/command.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;

TEST(RouteCommand, CheckRepeatsTheVerdictOfRoute) {
  const Sandbox sandbox;
  const Outcome route = sandbox.run("weft route fattree:k=4 -o out --json");
  const Outcome check = sandbox.run("weft check out --json");
  EXPECT_EQ(std::pair(route.status, check.status), std::pair(0, 0));
  EXPECT_EQ(read_file(sandbox / "out/verdict.json"), route.out);
  for (const char* key : {"/engine", "/vls", "/sls", "/unreachable_pairs", "/deadlock_free", "/reply_safe", "/sl0_safe",
                          "/deadlock_free_all_lids", "/multicast", "/max_load", "/load_bound", "/stretch", "/loop"}) {
    EXPECT_EQ(json_at(route.out, key), json_at(check.out, key));
  }
  EXPECT_EQ(json_at(route.out, "/max_load"), "14");
  EXPECT_THAT(sandbox.run("weft route - -o again < out/fabric.net").out, HasSubstr("safe alone"));
  EXPECT_THAT(sandbox.run("weft route out").out,
              testing::Not(testing::AnyOf(HasSubstr("lfts.dump"), HasSubstr("sl0_safe"))));
}

TEST(RouteCommand, CheckShowsALostRouteAndExitsWithOne) {
  const Sandbox sandbox;
  const Outcome outcome =
      sandbox.run("weft route mesh:3 -o out >/dev/null && sed -i '2d' out/lfts.dump && weft check out");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("UNSAFE: the tables lose 2 of 6 host pairs"));
  EXPECT_THAT(outcome.out, HasSubstr("no entry for that LID"));
}

TEST(RouteCommand, RoutesEachPieceAndSaysSo) {
  const Sandbox sandbox;
  write_text(sandbox / "split.net", net_text(shuffled("mesh:2,p=2", 1, 1.0)));
  const Outcome outcome = sandbox.run("weft route split.net --json");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("in 2 pieces"));
  EXPECT_EQ(json_at(outcome.out, "/unreachable_pairs"), "8");
  EXPECT_EQ(json_at(outcome.out, "/lost_pairs"), "0");
}

TEST(RouteCommand, BadUsageAndInputExitWithTwo) {
  const Sandbox sandbox;
  for (const auto& [command, message] : std::vector<std::pair<std::string, std::string>>{
           {"weft route", "FABRIC is required"},
           {"weft rout x", "did you mean 'route'"},
           {"weft route nothing.net", "nothing.net: cannot open"},
           {"weft route -", "standard input:1: the file is empty"},
           {"weft route tors:4x4", "did you mean 'torus'"},
           {"weft route torus:4 --engine weve", "did you mean 'weave'"},
           {"weft route torus:4 --vls 0", "--vls must be a whole number from 1 to 15"},
           {"weft route torus:4 --export ibdm", "needs -o"},
           {"weft route torus:1000x1000", "the limit is 49,151"},
           {"weft check missing", "missing: "},
           {"mkdir mine; touch mine/thesis; weft route torus:4 -o mine", "will not replace it"}}) {
    const Outcome outcome = sandbox.run(command);
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST(RouteCommand, AFailedOrKilledRunLeavesTheEarlierFolderWhole) {
  const Sandbox sandbox;
  ASSERT_EQ(sandbox.run("weft route torus:4 -o out && echo mine > out/notes && cp -r out before").status, 0);
  const Outcome full = sandbox.run("ulimit -f 8; weft route fattree:k=8 -o out");
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.err, HasSubstr("cannot write"));
  EXPECT_EQ(sandbox.run("diff -r out before").status, 0);

  Process slow(sandbox.prelude() + "exec weft route fattree:k=20 -o out --export ibdm >/dev/null");
  wait_until("a half-written folder", [&] { return sandbox.run("ls .out.partial-*/fabric.net").status == 0; });
  kill(slow.id(), SIGKILL);
  ASSERT_EQ(slow.wait(), 128 + SIGKILL);
  EXPECT_EQ(sandbox.run("diff -r out before").status, 0);
  EXPECT_EQ(sandbox.run("weft route torus:5 -o out >/dev/null; cat out/notes; ls -d .out.*").out, "mine\n");
}

TEST(RouteCommand, ACompactFolderServesAsAnyOther) {
  const Sandbox sandbox;
  const Outcome outcome = sandbox.run(
      "set -e; weft route torus:5x5 -o text; weft route torus:5x5 --compact -o small; weft route torus:5x5 --engine "
      "updown -o old\n"
      "weft update old small --compact -o plan; weft update old small --compact -o plan; weft whatif small --fail "
      "s0-0:2 --compact -o after\n"
      "weft check after; weft check plan/stage-1; weft check small -o again; ls small plan/stage-1 after >files");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(occurrences(read_file(sandbox / "files"), "tables.bin"), 3U);
  EXPECT_EQ(occurrences(read_file(sandbox / "files"), "lfts.dump"), 0U);
  for (const std::string file : {"/lfts.dump", "/sl2vl.dump", "/path-sl.dump"})
    EXPECT_EQ(read_file(sandbox / ("again" + file)), read_file(sandbox / ("text" + file))) << file;
}

}  // namespace
}  // namespace weft::test
