#include <gmock/gmock.h>

#include "rig/process.hpp"
#include "support/command.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(SimCommand, GivesTheSameBytesOnAnyNumberOfThreads) {
  const Sandbox sandbox;
  for (const std::string run :
       {"dragonfly:a=6,h=3,p=3 --routing amlr --traffic hotspot --load 0.2,0.9 --warmup 2000 --cycles 6000",
        "torus:8x8x8 --routing minimal --model booksim --load 0.3 --warmup 50 --cycles 100"}) {
    const Outcome one = sandbox.run("weft sim --json --every-link --threads 1 " + run);
    EXPECT_GT(number_at(one.out, "/points/0/flit_hops"), 0);
    EXPECT_EQ(one.out, sandbox.run("weft sim --json --every-link --threads 2 " + run).out);
  }
}

TEST(SimCommand, AFolderRunsAsItsEngineDoes) {
  const Sandbox sandbox;
  const std::string rest = " --load 0.3 --cycles 20000 --csv";
  const std::string direct =
      sandbox.run("weft route torus:5x5 --engine ecube -o out >log; weft sim torus:5x5 --routing ecube" + rest).out;
  EXPECT_THAT(direct, HasSubstr("\necube,true,uniform,1,0.3,"));
  EXPECT_EQ(sandbox.run("weft sim out" + rest).out, direct);
  EXPECT_EQ(sandbox.run("weft sim torus:5x5 --routing out" + rest).out, direct);
  EXPECT_THAT(sandbox.run("weft sim torus:5x6 --routing out" + rest).err, HasSubstr("another fabric"));
}

TEST(SimCommand, ALaneThatNoRouteTakesGetsNoBuffer) {
  const Sandbox sandbox;
  const std::string sim = "weft sim out --load 0.9 --cycles 20000 --csv";
  const std::string before = sandbox.run("weft route torus:5x5 --engine ecube -o out >log; " + sim).out;
  // No route leaves by the port that it came in on. Port 2 leads to a switch.
  const std::string edit = "sed -i 's/^2   2   :.*/2   2   : 7 7 7 7 7 7 7 7 7 7 7 7 7 7 7 7/' out/sl2vl.dump";
  ASSERT_EQ(sandbox.run(edit + "; grep -c ': 7 7' out/sl2vl.dump").out, "25\n");
  EXPECT_THAT(before, HasSubstr("\necube,"));
  EXPECT_EQ(sandbox.run(sim).out, before);
}

TEST(SimCommand, SearchesForTheSaturationLoad) {
  const std::string json =
      Sandbox().run("weft sim dragonfly:a=4,h=2,p=2 --routing dla --traffic adv+1 --cycles 400000 --json").out;
  EXPECT_NEAR(number_at(json, "/saturation"), 0.121, 0.0045);
  EXPECT_NEAR(number_at(json, "/throughput"), 0.125, 0.002);
}

TEST(SimCommand, ARunTooShortToTellIsUnsettled) {
  EXPECT_EQ(
      json_at(Sandbox().run("weft sim torus:8x8 --load 0.3 --warmup 0 --cycles 300 --json").out, "/points/0/state"),
      "\"unsettled\"");
}

TEST(SimCommand, AModelFileSetsParametersAndNamesItsMistakes) {
  const Sandbox sandbox;
  write_text(sandbox / "good", "\xef\xbb\xbf# mine\r\nbase = booksim\r\n\r\nlink_latency=7  # cycles\r\n");
  const std::string json =
      sandbox.run("weft sim mesh:2 --model good --set self_traffic=no --load 0.01 --cycles 20000 --json").out;
  EXPECT_EQ(number_at(json, "/points/0/latency_mean"), 3 + 2 * 2 + 7);
  write_text(sandbox / "bad", "mtu = 2048\nswich_latency = 90ns\n");
  const Outcome bad = sandbox.run("weft sim mesh:2 --model bad");
  EXPECT_EQ(bad.status, 2);
  EXPECT_THAT(bad.err, AllOf(HasSubstr("bad:2:"), HasSubstr("did you mean 'switch_latency'")));
}

TEST(SimCommand, ReportsPhysicalUnits) {
  const std::string json = Sandbox().run("weft sim mesh:2,speed=4xHDR --load 1 --cycles 1000000 --json").out;
  EXPECT_NEAR(number_at(json, "/points/0/accepted_gbps"), 200.0 * 4096 / (65 * 64), 3);
}

TEST(SimCommand, RefusesTooFewLanesUnlessToldOtherwise) {
  const Sandbox sandbox;
  const std::string run = "weft sim dragonfly:a=4,h=1,p=2 --routing amlr --vls 2 --load 0.1 --cycles 5000";
  EXPECT_EQ(sandbox.run(run).status, 1);
  EXPECT_THAT(sandbox.run(run).err, HasSubstr("needs 3 VLs"));
  EXPECT_THAT(sandbox.run(run + " --allow-unproven").out, HasSubstr("UNPROVEN"));
}

TEST(SimCommand, ExplainsOnePacketAndFollowsAChangeOfTraffic) {
  const Sandbox sandbox;
  const std::string run =
      "weft sim dragonfly:a=4,h=1,p=5 --routing amlr --load 0.1 --cycles 200000 --then adv+1 --trace node0007";
  EXPECT_THAT(sandbox.run(run).out,
              AllOf(HasSubstr("level 1: "), HasSubstr("the destination's port"), HasSubstr("simulated only")));
  const std::string json = sandbox.run(run + " --json").out;
  EXPECT_LT(number_at(json, "/points/0/series/10/detoured"), 0.05);
  EXPECT_GT(number_at(json, "/points/0/series/30/detoured"), 0.4);
}

TEST(SimCommand, ShowsADeadlockAndFails) {
  const Outcome outcome = Sandbox().run("weft sim torus:8 --routing minhop --traffic tornado --load 1");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("DEADLOCK"), HasSubstr("  8. \"s")));
}

}  // namespace
}  // namespace weft::test
