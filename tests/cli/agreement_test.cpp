// One input must get one verdict, whichever command is asked.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>

#include "support/command.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

std::string summary_at(const std::string& json, const std::string& place) {
  std::string text;
  for (const char* key : {"/verdict", "/assumptions", "/cannot_judge", "/max_load"}) text += json_at(json, place + key);
  return text;
}

// Leaves the input in `input`: a routing folder, or some of the dumps that a cluster with that routing would give.
void make_input(const Sandbox& sandbox, Random& random) {
  const auto pick = [&](std::initializer_list<const char*> ways) {
    return std::string(ways.begin()[random.below(ways.size())]);
  };
  const std::string what = pick({"torus:5x3 --engine ecube", "torus:5x3 --engine minhop --allow-loops", "torus:5x4",
                                 "dragonfly:a=3,h=1,p=1 --engine d3r", "dragonfly:a=3,h=1,p=2", "fattree:k=4",
                                 "fattree:k=4 --adaptive", "mesh:3x3,lmc=1 --engine updown"});
  const std::size_t blank = std::min(what.find(' '), what.size());
  sandbox.output(
      fmt::format("weft gen {} --shuffle --seed {} {} | weft route - {} -o made --export ibdm || test -d made",
                  what.substr(0, blank), random.below(1000), pick({"", "--fail-links 1"}), what.substr(blank)));
  if (random.below(4) == 0) return void(sandbox.output("cp -r made input"));
  sandbox.output("mkdir input; cp made/fabric.net made/lfts.dump input");
  for (const std::string file : {"paths.psl", "sl2vl.dump", "mcfdbs", "groups.far"}) {
    if (random.below(3) != 0 && exists(sandbox / "made" / file)) sandbox.output("cp made/" + file + " input");
  }
  if (random.below(3) == 0) sandbox.output("sed -i 's/4xEDR/& v=4/' input/fabric.net");
  if (exists(sandbox / "input/groups.far") && random.below(2) == 0)
    sandbox.output("sed -i 's/PLFT_NUM: 0/PLFT_NUM: 1/' input/groups.far");
}

TEST(Agreement, EveryCommandGivesOneInputTheSameVerdictAssumptionsAndLoad) {
  std::map<std::string, int> verdicts;
  for (std::uint64_t seed = 1; seed <= case_count("WEFT_AGREEMENTS", 40); ++seed) {
    SCOPED_TRACE(seed);
    const Sandbox sandbox;
    Random random(seed);
    make_input(sandbox, random);
    const std::string checked = sandbox.run("weft check input -o kept --json").out;
    const std::string expected = summary_at(checked, "");
    ++verdicts[json_at(checked, "/verdict")];
    const auto said = [&](const std::string& command, const char* place) {
      const Outcome outcome = sandbox.run("weft " + command + " --json");
      return outcome.out.empty() ? outcome.err : summary_at(outcome.out, place);
    };
    EXPECT_EQ(said("check kept", ""), expected);
    EXPECT_EQ(said("check kept --lfts input", ""), expected);
    EXPECT_EQ(said("check input/fabric.net --lfts input", ""), expected);
    EXPECT_EQ(said("compare input/fabric.net --with input --engines updown", "/rows/0"), expected);
    EXPECT_EQ(said("sim input --load 0.01 --cycles 2000", ""), expected);
    sandbox.output("weft route input --engine updown -o next");
    EXPECT_EQ(said("update input next", "/old"), expected);
    const std::string first =
        sandbox.output("grep -m1 -o 'switchguid=0x[0-9a-f]*' made/fabric.net | cut -d= -f2 | xargs printf");
    EXPECT_EQ(said("whatif input --fail " + first, "/source"), expected);
    // A plan is never surer than its start.
    const std::string plan = sandbox.run("weft update input next --json").out;
    EXPECT_EQ(json_at(plan, "/cannot_judge"), json_at(checked, "/cannot_judge"));
    if (json_at(checked, "/verdict") == "\"assumed\"") EXPECT_NE(json_at(plan, "/verdict"), "\"proven\"");
  }
  EXPECT_EQ(verdicts.size(), 4U) << "each verdict must have come up";
}

}  // namespace
}  // namespace weft::test
