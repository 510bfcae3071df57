#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>

#include "rig/process.hpp"
#include "sim/sweep/study.hpp"
#include "support/command.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::size_t points_in(const std::filesystem::path& folder) {
  std::error_code missing;
  const std::filesystem::directory_iterator files(folder / "points", missing);
  return static_cast<std::size_t>(
      std::count_if(begin(files), end(files), [](const auto& file) { return file.path().extension() == ".json"; }));
}

TEST(SweepCommand, AKilledMpiRunResumesToTheBytesOfAnUnbrokenOne) {
  const Sandbox sandbox;
  write_text(sandbox / "s",
             "fabric = dragonfly:a=4,h=1,p=2\nrouting = dla amlr\nspeedup = 1 2\nload = 0.3 0.5\nseed = "
             "1:8\ncycles = 150000\n");
  ASSERT_EQ(sandbox.run("weft sweep s -o whole").status, 0);
  // Only on this machine: no remote shell, and no network but the loopback. MPI's own libraries leak.
  const std::string mpi =
      "ASAN_OPTIONS=detect_leaks=0 exec mpirun --allow-run-as-root --oversubscribe --mca plm isolated --mca pml ob1 "
      "--mca btl self,vader "
      "--mca oob_tcp_if_include lo -n 2 bash -c 'echo $$ >>ranks; exec weft sweep s -o broken --threads 1' >log 2>&1";
  Process first(sandbox.prelude() + mpi);
  wait_until("half of the points", [&] { return points_in(sandbox / "broken") >= 25 || !first.running(); });
  sandbox.output("kill -KILL $(cat ranks)");
  first.wait();
  const std::size_t kept = points_in(sandbox / "broken");
  ASSERT_TRUE(kept >= 25 && kept < 64) << kept << read_file(sandbox / "log");

  const std::string inodes = sandbox.run("ls -i broken/points/*.json | tee before").out;
  EXPECT_EQ(Process(sandbox.prelude() + mpi).wait(), 0) << read_file(sandbox / "log");
  EXPECT_EQ(sandbox.run("ls -i $(awk '{print $2}' before)").out, inodes) << "no point may be done again";
  EXPECT_EQ(sandbox.run("diff -r whole broken").out, "");
}

TEST(SweepCommand, ResumesALongerStudyButRefusesAChangedOne) {
  const Sandbox sandbox;
  const auto sweep = [&](const std::string& lines) {
    write_text(sandbox / "s", "fabric = torus:5\ncycles = 5000\n" + lines);
    return sandbox.run("weft sweep s -o out");
  };
  EXPECT_EQ(sweep("load = 0.1").status, 0);
  EXPECT_THAT(sweep("load = 0.1 0.2").err, HasSubstr("1 of 2 points done"));
  EXPECT_THAT(sweep("load = 0.1 0.2\nmtu = 2048").err, HasSubstr("parameters/mtu was \"4096\" and is now \"2048\""));
  EXPECT_THAT(sweep("load = 0.1 0.2\nseed = 2").err, HasSubstr("no longer has that point"));
  sandbox.output(R"(sed -i 's/"build": "/&old/' out/points/*)");
  EXPECT_THAT(sweep("load = 0.1 0.2 0.3").err, HasSubstr("build was \"old"));
  EXPECT_EQ(sweep("load = 0.1 0.2").status, 0) << "a finished sweep opens in any build";
  EXPECT_EQ(points_in(sandbox / "out"), 2U);
}

TEST(SweepCommand, NamesMistakesBeforeItStarts) {
  const Sandbox sandbox;
  for (const auto& [line, cause] : {std::pair("speedpu = 2", "s:3: unknown key 'speedpu'; did you mean 'speedup'"),
                                    {"mtu = big", "s:3: mtu must be"},
                                    {"routing = amrl", "s:3: unknown routing"},
                                    {"traffic = unifrom", "did you mean 'uniform'"},
                                    {"seed = 1:99999\nmtu = 1 2", "limit of 100,000"}}) {
    write_text(sandbox / "s", std::string("fabric = torus:5\nload = 0.1\n") + line);
    const Outcome outcome = sandbox.run("weft sweep s -o out");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
  EXPECT_FALSE(std::filesystem::exists(sandbox / "out"));
}

TEST(SweepCommand, KeepsTextAsTextAndRecordsRefusals) {
  const Sandbox sandbox;
  write_text(
      sandbox / "s",
      "title = <script>x</script>\npart = =1+1\nfabric = torus:7\nrouting = ecube dla\nload = 0.1\ncycles = 5000\n");
  EXPECT_THAT(sandbox.run("weft sweep s -o out").out, HasSubstr("refused: dla needs a dragonfly"));
  EXPECT_THAT(read_file(sandbox / "out/report.html"), AllOf(HasSubstr("<svg"), testing::Not(HasSubstr("<script>"))));
  EXPECT_THAT(read_file(sandbox / "out/results.csv"), HasSubstr("\n'=1+1,torus:7,"));
}

TEST(Studies, AllRead) {
  for (const char* name : {"amlr", "d3r", "torus"})
    EXPECT_GT(read_study(std::string(WEFT_SOURCE_DIR "/studies/") + name + ".study").points.size(), 90U);
}

}  // namespace
}  // namespace weft::test
