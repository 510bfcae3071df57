// Inputs that must never be called safe, or not without saying on what.

#include <gmock/gmock.h>

#include "support/command.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(Verdicts, EntriesAreComparedByLid) {
  const Sandbox sandbox;
  sandbox.output(
      "weft route mesh:4 -o r; sed -E 's/lid 1 /lid X /; s/lid 4 /lid 1 /; s/lid X /lid 4 /' r/fabric.net >swapped;"
      "sed 's/lid 1 /lid 99 /' r/fabric.net >moved; weft route swapped -o s");
  for (const char* command : {"weft route swapped --from r --json", "weft diff r s --json"}) {
    const std::string json = sandbox.run(command).out;
    EXPECT_EQ(json_at(json, "/entries_changed") + " " + json_at(json, "/transition_safe"), "8 false") << command;
  }
  const std::string moved = sandbox.run("weft route moved --from r --json").out;
  EXPECT_EQ(json_at(moved, "/entries_changed") + " " + json_at(moved, "/transition_safe"), "8 true");
}

TEST(Verdicts, AFileThatContradictsItselfIsRefused) {
  const Sandbox sandbox;
  sandbox.output("weft route torus:5 --engine ecube -o r --export ibdm");
  const auto said = [&](const std::string& make, const std::string& flag) {
    return sandbox.run(make + " >edited; weft check r/fabric.net --lfts r/lfts.dump " + flag + " edited");
  };
  const Outcome twice = said("(cat r/paths.psl; sed -n '2s/ [01]$/ 5/p' r/paths.psl)", "--path-sl");
  EXPECT_EQ(twice.status, 2);
  EXPECT_THAT(twice.err, AllOf(HasSubstr("edited:101:"), HasSubstr("an earlier line gives it SL 0")));
  EXPECT_EQ(said("cat r/paths.psl r/paths.psl", "--path-sl").status, 0);
  EXPECT_THAT(said("sed '3{p;s/: 0/: 3/}' r/sl2vl.dump", "--sl2vl").err, HasSubstr("edited:4: an earlier line"));
  EXPECT_THAT(said("sed 4p r/mcfdbs", "--mcfdbs").err, HasSubstr("edited:5: this switch's table lists"));
  EXPECT_THAT(said("cat r/path-sl.dump r/path-sl.dump", "--path-sl").err, HasSubstr("nothing after the last class"));
}

TEST(Verdicts, AnAssumptionIsPartOfTheVerdictInEveryOutput) {
  const Sandbox sandbox;
  sandbox.output("weft route dragonfly:a=3,h=1,p=1 --engine d3r -o r --export ibdm");
  const std::string check = "weft check r/fabric.net --lfts r/lfts.dump --path-sl r/paths.psl ";
  const auto conditional = AllOf(StartsWith("SAFE ON AN ASSUMPTION"), HasSubstr("that each SL has the VL"));
  EXPECT_THAT(sandbox.run(check + "-o saved --html page.html").out, conditional);
  EXPECT_THAT(sandbox.run("weft check saved").out, conditional);
  EXPECT_THAT(read_file(sandbox / "page.html"), HasSubstr("<h1 class=\"warn\">SAFE ON AN ASSUMPTION"));
  EXPECT_EQ(json_at(sandbox.run(check + "--json").out, "/verdict"), "\"assumed\"");
  EXPECT_EQ(json_at(sandbox.run("weft compare r --with saved --json").out, "/rows/0/verdict"), "\"assumed\"");
  EXPECT_THAT(sandbox.run(check + "--sl2vl r/sl2vl.dump").out, Not(HasSubstr("each SL has the VL")));
  // With the lanes known, it is the SLs that are guessed.
  sandbox.output("weft route dragonfly:a=3,h=1,p=1 -o r");
  EXPECT_THAT(sandbox.run("weft check r/fabric.net --lfts r/lfts.dump --sl2vl r/sl2vl.dump").out,
              HasSubstr("that every path has SL 0"));
}

TEST(Verdicts, AMulticastRingIsUnsafeEvenWithNoMember) {
  const Sandbox sandbox;
  sandbox.output(
      "weft route torus:3 -o r; for i in 0 1 2; do echo Switch 0x020000000100000$i; echo '0xC001 : 0x002 0x003'; done "
      ">ring");
  const Outcome outcome = sandbox.run("weft check r/fabric.net --lfts r/lfts.dump --mcfdbs ring");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, AllOf(StartsWith("UNSAFE: multicast"), HasSubstr("held by multicast to 0xc001")));
}

TEST(Verdicts, AnEmptyOrCutMulticastDumpProvesNothing) {
  const Sandbox sandbox;
  sandbox.output("weft route torus:5x5 --vls 1 -o r --export ibdm; head -n 12 r/mcfdbs >cut; touch empty");
  for (const std::string file : {"cut", "empty"}) {
    const Outcome outcome = sandbox.run("weft check r --mcfdbs " + file);
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("Multicast is unchecked"), HasSubstr("no forwarding tables"))) << file;
    EXPECT_THAT(outcome.err, HasSubstr("multicast is UNCHECKED"));
  }
  EXPECT_EQ(json_at(sandbox.output("weft check r --mcfdbs r/mcfdbs --json"), "/multicast"), "\"safe\"");
}

TEST(Verdicts, AnErrorMessageIsNoFabric) {
  EXPECT_EQ(Sandbox().run("echo Permission denied | weft route -").status, 2);
}

TEST(Verdicts, ASavedFolderRepeatsTheWarningsOfTheCheckThatMadeIt) {
  const Sandbox sandbox;
  sandbox.output(R"(weft route mesh:2 -o r; sed '/lids dumped/i 0x0063 002' r/lfts.dump >stray)");
  const std::string first = sandbox.run("weft check r/fabric.net --lfts stray -o saved --json").out;
  EXPECT_THAT(json_at(first, "/warnings"), HasSubstr("LID 99, which the fabric lacks, form a loop"));
  EXPECT_EQ(json_at(sandbox.run("weft check saved --json").out, "/warnings"), json_at(first, "/warnings"));
  EXPECT_EQ(json_at(sandbox.run("weft route saved --json").out, "/warnings"), "[]") << "those tables are gone";
}

TEST(Verdicts, VlsAreComparedWithWhatEachLinkCarries) {
  const Sandbox sandbox;
  sandbox.output("weft route dragonfly:a=3,h=1,p=1 -o r; sed 's/4xEDR/4xEDR s=1 w=2 v=1/' r/fabric.net >narrow");
  const std::string dumps = " --lfts r/lfts.dump --sl2vl r/sl2vl.dump --path-sl r/path-sl.dump";
  const Outcome outcome = sandbox.run("weft check narrow -o saved" + dumps);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("a VL that the link does not carry"));
  EXPECT_EQ(sandbox.run("weft check saved").status, 1);
  EXPECT_THAT(sandbox.run("weft check r/fabric.net" + dumps).out, HasSubstr("that every link runs the VLs"));
  EXPECT_THAT(sandbox.output("sed s/v=1/v=2/ narrow >wide; weft check wide" + dumps),
              Not(HasSubstr("every link runs")));
  EXPECT_THAT(sandbox.run("weft route narrow").out, AllOf(StartsWith("SAFE:"), HasSubstr("on 1 VL")));
}

TEST(Verdicts, TablesAreSafeAloneOnlyIfNoMulticastTreeCanCloseALoop) {
  const Sandbox sandbox;
  const std::string torus = sandbox.run("weft route torus:5x5 --vls 1 --json").out;
  ASSERT_EQ(json_at(torus, "/lfts_alone_safe"), "false");
  EXPECT_EQ(json_at(torus, "/lfts_alone_unicast_safe"), "true");
  EXPECT_EQ(json_at(sandbox.run("weft route mesh:5,cables=2 --json").out, "/lfts_alone_safe"), "true");
}

TEST(Verdicts, TablesReadBackMustBeThoseOfTheFolder) {
  const Sandbox sandbox;
  sandbox.output("weft route torus:5x5 --vls 1 -o r; weft route torus:5x5 --engine updown -o other");
  const Outcome outcome = sandbox.run("weft check r --lfts other/lfts.dump");
  EXPECT_EQ(outcome.status, 1);
  const std::string differing = sandbox.run("paste r/lfts.dump other/lfts.dump | awk '/^0x/ && $2 != $7' | wc -l").out;
  EXPECT_THAT(outcome.out, StartsWith("NOT AS SAVED: " + std::to_string(std::stoi(differing)) + " of 1,250 entries"));
  EXPECT_EQ(json_at(sandbox.run("weft check r --lfts other/lfts.dump --json").out, "/passes"), "false");
  EXPECT_THAT(sandbox.run("weft check r --lfts r/lfts.dump").out,
              AllOf(StartsWith("SAFE ON AN ASSUMPTION"), HasSubstr("0 of 1,250")));
  sandbox.output("weft route torus:5x5 -o lanes");
  EXPECT_THAT(sandbox.run("weft check lanes --sl2vl r/sl2vl.dump").out, HasSubstr("the SL-to-VL tables differ"));
}

TEST(Verdicts, AFolderThatIsBeingReplacedIsReadWhole) {
  const Sandbox sandbox;
  // Either's tables loop under the other's lanes or SLs.
  const std::string first = "weft route torus:5x5 --engine ecube -o r >/dev/null 2>&1";
  const std::string second = "weft route torus:5x5 --vls 1 -o r >/dev/null";
  std::set<std::string> whole;
  for (const std::string& command : {first, second}) whole.insert(sandbox.run(command + "; weft check r 2>&1").out);
  Process writer(sandbox.prelude() + "until [ -e stop ]; do " + first + "; " + second + "; done");
  std::set<std::string> seen;
  for (int run = 0; run < 100 || (seen.size() < 2 && run < 2000); ++run)
    seen.insert(sandbox.run("weft check r 2>&1").out);
  write_text(sandbox / "stop", "");
  EXPECT_EQ(writer.wait(), 0);
  EXPECT_EQ(seen, whole);
}

TEST(Verdicts, ASpecFixesItsShapeAndADumpNamesItsOtherReading) {
  const Sandbox sandbox;
  for (const auto& [spec, groups] : {std::pair<std::string, int>("dragonfly:a=2,h=9,p=5,g=10", 10),
                                     {"dragonfly:a=4,h=4,p=2,g=5", 5},
                                     {"dragonfly:a=2,h=1,p=1", 3}}) {
    const Outcome stated = sandbox.run("weft info --json " + spec);
    ASSERT_EQ(json_at(stated.out, "/shape/kind"), "\"dragonfly\"");
    EXPECT_EQ(number_at(stated.out, "/shape/groups"), groups);
    EXPECT_EQ(stated.err, "");
    EXPECT_EQ(number_at(sandbox.run("weft route -o r " + spec + " >log; weft info r --json").out, "/shape/groups"),
              groups);
    EXPECT_THAT(sandbox.run("weft gen " + spec + " | weft info -").err,
                AllOf(HasSubstr("more than one reading"), HasSubstr(std::to_string(groups) + " groups of")));
  }
  const std::string run =
      sandbox
          .run("weft sim dragonfly:a=2,h=9,p=5,g=10 --routing ugal-l --traffic adv+1 --load 0.4 --cycles 20000 --json")
          .out;
  EXPECT_GT(number_at(run, "/points/0/accepted"), 0.3) << "two minimal links carry only 0.2";
  EXPECT_THAT(sandbox.run("weft info torus:4x4; weft info mesh:2x2x2x2").out,
              AllOf(HasSubstr("torus: 4 x 4"), HasSubstr("mesh: 2 x 2 x 2 x 2")));
  EXPECT_THAT(sandbox.run("weft gen dragonfly:a=4,h=2,p=1 | weft info -").err, Not(HasSubstr("reading")));
}

}  // namespace
}  // namespace weft::test
