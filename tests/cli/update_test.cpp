#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/command.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;

class UpdateCommand : public testing::Test {
 protected:
  UpdateCommand() {
    sandbox.output("weft route torus:5x5 --engine updown -o old; weft route torus:5x5 --engine weave -o new");
  }

  Sandbox sandbox;
};

TEST_F(UpdateCommand, WritesStagesThatOtherCommandsRead) {
  const std::string json = sandbox.run("weft update old new -o plan --json").out;
  EXPECT_EQ(json_at(json, "/hitless"), "true");
  EXPECT_EQ(number_at(json, "/dropped_pairs"), 0);
  const auto stages = static_cast<int>(number_at(json, "/stages"));
  ASSERT_GT(stages, 1);
  EXPECT_EQ(sandbox.run(fmt::format("diff -r -x verdict.json new plan/stage-{}", stages)).out, "");
  for (int stage = 1; stage <= stages; ++stage) {
    const std::string before = stage == 1 ? "old" : fmt::format("plan/stage-{}", stage - 1);
    const Outcome step = sandbox.run(fmt::format("weft diff {} plan/stage-{} --json", before, stage));
    EXPECT_EQ(step.status, 0) << stage;
    EXPECT_EQ(json_at(step.out, "/transition_safe"), "true") << stage;
  }
}

TEST_F(UpdateCommand, ReplacesAnEarlierPlanButNoFileOfTheUsers) {
  sandbox.output("weft update old new -o plan; echo mine >plan/notes");
  EXPECT_THAT(sandbox.run("weft update plan/stage-1 new -o plan").err, HasSubstr("is a stage of the plan"));
  write_text(sandbox / "plan/stage-2/notes", "mine");
  EXPECT_THAT(sandbox.run("weft update new new -o plan").err, HasSubstr("stage-2/notes was not written by Weft"));
  EXPECT_TRUE(std::filesystem::exists(sandbox / "plan/stage-1/lfts.dump"));
  EXPECT_EQ(sandbox.run("rm plan/stage-2/notes; weft update new new -o plan >/dev/null; ls -A plan").out,
            "notes\nstage-1\n");
}

TEST_F(UpdateCommand, RefusesALoopAndAnotherFabric) {
  const Outcome looping =
      sandbox.run("weft route torus:5x5 --engine minhop --allow-loops -o bad; weft update old bad -o plan");
  EXPECT_EQ(looping.status, 1);
  EXPECT_FALSE(std::filesystem::exists(sandbox / "plan"));
  EXPECT_THAT(sandbox.run("weft update bad old").out, HasSubstr("CREDIT LOOP until stage"));
}

TEST(WhatifCommand, PutsSpinesBeforeLeavesAndComparesLikeWithLike) {
  const Sandbox sandbox;
  sandbox.output("weft route fattree:k=6 --engine updown -o r; weft check r/fabric.net --lfts r/lfts.dump -o imported");
  const std::string json = sandbox.run("weft whatif imported --each-switch -o after --json").out;
  EXPECT_EQ(number_at(json, "/failures/0/hosts_cut_off"), 0);
  EXPECT_EQ(number_at(json, "/failures/44/hosts_cut_off"), 3);
  for (int row = 0; row < 45; ++row)
    EXPECT_GT(number_at(json, fmt::format("/failures/{}/bandwidth_lost", row)), 0) << row;
  const std::string after = sandbox.run("weft check after --json").out;
  EXPECT_EQ(number_at(after, "/switches"), 44);
  EXPECT_EQ(number_at(after, "/max_load"), number_at(json, "/failures/0/max_load"));
}

TEST(DrainCommand, ASpineThatWasDrainedServesJobsAgain) {
  const Sandbox sandbox;
  const Outcome back = sandbox.run(
      "weft route fattree:k=8 -o tree >log; weft route tree --from tree --drain core3 -o drained >log; "
      "weft route drained --from drained --json");
  EXPECT_EQ(number_at(back.out, "/jobs/shift"), 1);
  EXPECT_THAT(sandbox.run("weft update tree drained -o tree").err, testing::HasSubstr("holds a routing"));
}

}  // namespace
}  // namespace weft::test
