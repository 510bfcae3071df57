// What the commands do when they are told nothing more.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>

#include "support/command.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(Defaults, ATorusIsSafeOnAnySl) {
  const Sandbox sandbox;
  for (const std::string spec : {"torus:5", "torus:8x8,p=2", "torus:5x5x5", "torus:4x4", "mesh:6x6"}) {
    const std::string json = sandbox.output("weft route --json " + spec);
    EXPECT_EQ(
        json_at(json, "/verdict") + json_at(json, "/mixed_sl_safe") + json_at(json, "/sls") + json_at(json, "/loop"),
        R"("proven"true1null)")
        << spec;
  }
  // With every path on SL 0, as UCX and NCCL send.
  sandbox.output(
      "weft route torus:8x8,p=2 -o r; weft check r/fabric.net --lfts r/lfts.dump --sl2vl r/sl2vl.dump -o sl0");
  EXPECT_NE(json_at(sandbox.output("weft sim sl0 --load 0.9 --cycles 60000 --json"), "/points/0/state"),
            "\"deadlocked\"");
}

TEST(Defaults, ARoutingThatNeedsPathRecordsIsSafeOnlyOnThatAssumption) {
  const Sandbox sandbox;
  const auto conditional = AllOf(StartsWith("SAFE ON AN ASSUMPTION"), HasSubstr("UCX and NCCL break that assumption"));
  for (const std::string what :
       {"torus:5x5 --engine ecube", "dragonfly:a=4,h=2,p=1 --engine d3r", "dragonfly:a=4,h=2,p=1 --engine d3r3"}) {
    EXPECT_THAT(sandbox.output("weft route -o r " + what), conditional) << what;
    EXPECT_THAT(
        sandbox.output("weft check r/fabric.net --lfts r/lfts.dump --sl2vl r/sl2vl.dump --path-sl r/path-sl.dump"),
        conditional)
        << what;
    EXPECT_THAT(sandbox.output("weft update r r"), AllOf(StartsWith("HITLESS ON AN ASSUMPTION"), HasSubstr("UCX")));
    EXPECT_THAT(sandbox.output("weft route r --from r -o safe"),
                AllOf(StartsWith("SAFE:"), HasSubstr("no SL changes")));
    EXPECT_EQ(json_at(sandbox.output("weft update r safe --json"), "/hitless"), "true") << what;
  }
}

TEST(Defaults, AnUpdateSaysWhenOpenConnectionsCanLoop) {
  const Sandbox sandbox;
  sandbox.output(
      "weft route torus:5x5 --engine updown -o old; weft route torus:5x5 --engine ecube -o ecube;"
      "weft route torus:5x5 -o any");
  EXPECT_THAT(sandbox.run("weft update old ecube").out,
              AllOf(HasSubstr("on their old SL CAN LOOP"), Not(HasSubstr("no mix"))));
  EXPECT_THAT(sandbox.output("weft update ecube any"), AllOf(HasSubstr("no mix"), Not(HasSubstr("old SL"))));
}

TEST(Defaults, AFabricWithNoHostsIsNeverSafe) {
  const Sandbox sandbox;
  write_text(sandbox / "bare", "a b\nb c\n");
  for (const std::string command : {"route", "compare", "whatif", "sim"}) {
    const Outcome outcome = sandbox.run("weft " + command + " bare,p=0");
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_THAT(outcome.err, HasSubstr("bare,p=0: the fabric has no hosts"));
  }
  sandbox.output("weft whatif tree:hosts=4,k=4 --fail 'leaf*' -o left");
  EXPECT_THAT(sandbox.run("weft check left").out, StartsWith("CANNOT JUDGE: the fabric has no hosts"));
}

TEST(Defaults, AFoldersRoutingRunsAtTheGivenFabricsSpeeds) {
  const Sandbox sandbox;
  sandbox.output(R"(weft route mesh:2,p=2 -o fast; sed -E '/^\[3\]/s/4xEDR/1xSDR/' fast/fabric.net >slow.net;)"
                 "weft route slow.net -o slow");
  const auto accepted = [&](const std::string& what) {
    return number_at(sandbox.output("weft sim --load 0.3 --cycles 100000 --json " + what), "/points/0/accepted");
  };
  EXPECT_GT(accepted("fast"), 0.25);
  EXPECT_LT(accepted("slow"), 0.1);
  EXPECT_EQ(accepted("slow.net --routing fast"), accepted("slow"));
  EXPECT_EQ(accepted("slow --routing fast"), accepted("slow"));
  EXPECT_EQ(number_at(sandbox.output("weft compare slow.net --with fast --engines auto --json"),
                      "/rows/0/permutation_bandwidth"),
            number_at(sandbox.output("weft check slow --json"), "/permutation_bandwidth"));
  sandbox.output("weft route mesh:2,p=3 -o other");
  EXPECT_THAT(sandbox.run("weft sim other --routing fast").err, HasSubstr("another fabric"));
}

TEST(Defaults, WhatifKeepsDrainsAndAdaptiveGroups) {
  const Sandbox sandbox;
  sandbox.output("weft route fattree:k=4 --drain core3 -o drained; weft route fattree:k=4 --adaptive -o adaptive");
  const std::string json = sandbox.output("weft whatif drained --fail pod0-spine0:3 -o after --json");
  EXPECT_GT(number_at(json, "/failures/0/harm"), 0);
  const auto drained = [&](const char* folder) {
    return json_at(read_file(sandbox / folder / "manifest.json"), "/drained");
  };
  EXPECT_EQ(drained("after"), drained("drained"));
  for (int port = 1; port <= 4; ++port)
    EXPECT_EQ(number_at(sandbox.output(fmt::format("weft path after --through core3:{} --json", port)),
                        "/crossings/0/routes"),
              0);
  EXPECT_GT(number_at(sandbox.output("weft whatif adaptive --fail core0 -o after >log; weft check after --json"),
                      "/adaptive_entries"),
            0);
}

TEST(Defaults, APlanIsWrittenWholeOrNotAtAll) {
  const Sandbox sandbox;
  sandbox.output(
      "weft route torus:5x5 --engine updown -o old; weft route torus:5x5 --engine weave -o new;"
      "weft update new new -o plan; cp -r plan before");
  for (const std::string folder : {"plan", "fresh"}) {
    const Outcome outcome = sandbox.run("ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD='" WEFT_BINARY_DIR
                                        "/libfull_disk.so' weft update old new -o " +
                                        folder);
    EXPECT_THAT(outcome.err, HasSubstr("No space left"));
  }
  EXPECT_EQ(sandbox.output("diff -r before plan; ls -AI .err -I .out | xargs"), "before new old plan\n");
}

TEST(Defaults, AnArchiveThatUnpacksWithoutEndIsRefused) {
  const Sandbox sandbox;
  // Joined gzip streams are one. These hold 2 GiB.
  sandbox.output(
      "yes '# padding' | head -c 32M | gzip >part; for i in $(seq 64); do cat part; done >blank.gz;"
      "truncate -s 2G ibdiagnet2.log; (tar c ibdiagnet2.log | head -c 512 | gzip; cat blank.gz) >dump.tgz");
  for (const std::string file : {"blank.gz", "dump.tgz"}) {
    const Outcome outcome = sandbox.run("weft info " + file);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("more than the limit of 200 times its size")) << file;
  }
}

TEST(Defaults, AnInterruptLeavesNothingBehind) {
  for (const int number : {SIGINT, SIGTERM}) {
    const Sandbox sandbox;
    Process weft(sandbox.prelude() + "exec env --default-signal weft route dragonfly:a=10,h=5,p=5 -o r >/dev/null");
    wait_until("the first file", [&] { return !std::filesystem::is_empty(sandbox.path()); });
    kill(weft.id(), number);
    EXPECT_EQ(weft.wait(), 128 + number);
    EXPECT_TRUE(std::filesystem::is_empty(sandbox.path()));
  }
}

}  // namespace
}  // namespace weft::test
