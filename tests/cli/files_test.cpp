// What happens to users' own files, and to outputs that cannot be written.

#include <gmock/gmock.h>

#include "support/command.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(UsersFiles, StayUntouchedInARoutingFolder) {
  const Sandbox sandbox;
  sandbox.output("weft route mesh:3 -o r; mkdir r/mine; echo a >r/mine/notes; echo b >r/fdbs; mkfifo r/pipe");
  const std::string list = "stat -c '%n %i' r r/mine r/mine/notes r/fdbs r/pipe; cat r/fdbs";
  const std::string before = sandbox.run(list).out;
  EXPECT_EQ(sandbox.run("weft route mesh:4 -o r --json >r/out.json").status, 0);
  EXPECT_EQ(json_at(read_file(sandbox / "r/out.json"), "/switches"), "4");
  const Outcome clash = sandbox.run("weft route mesh:4 -o r --export ibdm");
  EXPECT_EQ(clash.status, 2);
  EXPECT_THAT(clash.err, HasSubstr("r/fdbs was not written by Weft"));
  EXPECT_EQ(sandbox.run(list).out, before);
  EXPECT_EQ(sandbox.run("mkdir new; weft route mesh:4 -o new >new/log; head -c 4 new/log").out, "SAFE");
}

TEST(UsersFiles, WeftsOwnStaleExportsGoAndAnEditedOneStays) {
  const Sandbox sandbox;
  sandbox.output(
      "weft route mesh:3 -o r --export ibdm; echo mine >>r/paths.psl; weft route mesh:4 --engine minhop -o r");
  EXPECT_EQ(sandbox.run("ls -A r | xargs").out,
            "fabric.net lfts.dump manifest.json path-sl.dump paths.psl sl2vl.dump verdict.json\n");
}

TEST(UsersFiles, TheWorkingFolderCanBeTheOutput) {
  EXPECT_THAT(
      Sandbox()
          .run("mkdir r; cd r; weft route mesh:3 -o . >/dev/null; weft route mesh:4 -o . >/dev/null; weft check .")
          .out,
      HasSubstr("4 switches"));
}

TEST(UsersFiles, AWriterKilledWhileMovingLeavesTheNewRoutingWhole) {
  const Sandbox sandbox;
  sandbox.output("weft route mesh:3 -o r; weft route mesh:4 -o r/.weft-new; mv r/.weft-new/fabric.net r");
  EXPECT_THAT(sandbox.run("weft check r").out, AllOf(HasSubstr("SAFE: "), HasSubstr("4 switches")));
  EXPECT_THAT(sandbox.run("weft route mesh:5 -o r >/dev/null; ls -A r; weft check r").out,
              AllOf(HasSubstr("5 switches"), Not(HasSubstr(".weft-new"))));
}

TEST(UsersFiles, ASweepRemovesOnlyWhatItLeftItself) {
  const Sandbox sandbox;
  write_text(sandbox / "study",
             "title = Run #2 # of three\nfabric = torus:3, mesh:3\nload = 0.1, 0.25\nseed = 1,2\ncycles = 4000\n");
  const std::string json = sandbox.run("weft sweep study -o s --json").out;
  EXPECT_EQ(json_at(json, "/title"), "\"Run #2\"");
  EXPECT_EQ(sandbox.run("ls s/points | wc -l").out, "8\n");
  sandbox.output("touch s/{thesis.partial-1,results.csv.partial-old,results.csv.partial-7,points/a.partial-2}");
  EXPECT_EQ(sandbox.run("weft sweep study -o s >log; find s -name '*partial*' | sort | xargs").out,
            "s/points/a.partial-2 s/results.csv.partial-old s/thesis.partial-1\n");
}

TEST(UsersFiles, ABadTargetIsRefusedBeforeTheWorkInPlainWords) {
  const Sandbox sandbox;
  sandbox.output(
      "weft route mesh:3 -o r; weft route mesh:3 -o locked; chmod a-w locked; weft gen mesh:3 -o f.net; ln -s f.net "
      "link;"
      "ln -s nowhere broken; ln -s circle circle; mkdir cut typed; echo '{\"form' >cut/manifest.json;"
      "sed 's/\"engine\": .*/\"engine\": 3,/' r/manifest.json >typed/manifest.json; echo 'node0000 node0001' >pairs");
  const std::string list = "find . -type f ! -name '.*' | sort | xargs md5sum";
  const std::string before = sandbox.run(list).out;
  for (const auto& [command, message] : std::vector<std::pair<std::string, std::string>>{
           {"weft route mesh:4 -o locked", "it is read-only"},
           {"weft route mesh:4 -o locked/below", "locked is read-only"},
           {"weft route mesh:4 -o f.net/r", "f.net is not a folder"},
           {"weft route mesh:4 -o broken", "broken link"},
           {"weft route mesh:4 -o circle", "cannot write circle"},
           {"weft route mesh:4 -o ''", "is empty"},
           {"weft route mesh:4 -o cut", "not valid JSON"},
           {"weft check typed", "'engine' is missing or of the wrong type"},
           {"weft check circle", "circle: "},
           {"weft gen mesh:4 -o r", "it is a folder"},
           {"weft route mesh:4 -o r --html none/page.html", "there is no folder none"},
           {"weft route f.net --html link", "would replace an input"},
           {"weft route - --html f.net <f.net", "would replace an input"},
           {"weft sim mesh:3 --traffic file:pairs --html pairs", "would replace an input"},
           {"weft route mesh:4 -o new --html new/lfts.dump", "its folder's own files"},
           {"weft route mesh:4 -o new --html new", "the output folder"},
           {"weft check r --html r/manifest.json", "its folder's own files"}}) {
    const Outcome outcome = sandbox.run(command);
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(message), Not(HasSubstr("filesystem error")), Not(HasSubstr("json.exc"))));
    EXPECT_EQ(outcome.out, "") << command;
  }
  EXPECT_EQ(sandbox.run(list).out, before);
  EXPECT_EQ(sandbox.run("weft route mesh:4 -o new --html new/page.html && chmod u+w locked").status, 0);
}

}  // namespace
}  // namespace weft::test
