#include <gmock/gmock.h>

#include "support/command.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Ibdiagnet : public testing::Test {
 protected:
  Ibdiagnet() { std::filesystem::copy(WEFT_SOURCE_DIR "/examples/ibdiagnet2", sandbox_ / "d"); }
  Outcome run(const std::string& command) const { return sandbox_.run(command); }

 private:
  Sandbox sandbox_;
};

TEST_F(Ibdiagnet, EachCablingFileGivesTheSameFabric) {
  const auto cables = [&](const std::string& source) {
    const Outcome outcome = run("weft info " + source + " --export cables");
    EXPECT_EQ(outcome.err, "") << source;
    return outcome.out;
  };
  const std::string expected = cables("d");
  EXPECT_THAT(expected, AllOf(HasSubstr("\"spine-1, top of rack\""), HasSubstr("4xNDR,1/2/1")));
  run("tar czf d.tgz d; weft info d --export cables >cables.csv");
  for (const char* source : {"d/*.db_csv", "d/*.ibnetdiscover", "d/*.net_dump", "d.tgz", "cables.csv"})
    EXPECT_EQ(cables(source), expected) << source;
  // A subnet list has no labels.
  EXPECT_EQ(run("weft diff d d/*.lst --strict && weft diff d/*.lst d --strict").status, 0);
}

TEST_F(Ibdiagnet, AFileCutShortIsRefused) {
  for (const std::string ending : {"db_csv", "net_dump"}) {
    const Outcome outcome = run("head -n 16 d/*." + ending + " >cut; weft info cut");
    EXPECT_EQ(outcome.status, 2) << ending;
    EXPECT_THAT(outcome.err, HasSubstr("truncated"));
  }
  EXPECT_EQ(run("tar cz d | head -c 600 >d.tgz; weft info d.tgz").status, 2);
}

TEST_F(Ibdiagnet, CheckFindsTheTablesAndSaysWhatIsMissing) {
  const Outcome whole = run("tar czf d.tgz d; weft check d.tgz --json");
  EXPECT_EQ(number_at(whole.out, "/adaptive_entries"), 4);
  EXPECT_EQ(json_at(whole.out, "/deadlock_free"), "true");
  EXPECT_THAT(whole.err, AllOf(HasSubstr("no path SLs (.psl)"), HasSubstr("-r")));
  EXPECT_THAT(run("rm d/*.far; weft check d").out, HasSubstr("no switch routes adaptively"));
  EXPECT_THAT(run("rm d/*.fdbs; weft check d").err, HasSubstr("when run with -r"));
}

TEST_F(Ibdiagnet, WhatTheDumpDoesNotTellIsNotJudged) {
  const auto expect_unjudged = [&](const std::string& change) {
    const Outcome outcome = run("rm -rf e s; cp -r d e; " + change + "; weft check e -o s");
    EXPECT_THAT(outcome.out, StartsWith("CANNOT JUDGE")) << change;
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(json_at(run("weft check s --json").out, "/verdict"), "\"unchecked\"");
  };
  expect_unjudged("awk '/Switch 0x/ && n++ {exit} 1' d/*.far >e/ibdiagnet2.far");
  expect_unjudged("sed -i 's/PLFT_NUM: 0/PLFT_NUM: 1/' e/*.far");
  expect_unjudged(R"(rm e/*.far; sed -i 's/^START_AR_INFO/&\nNodeGUID,e\n0x0002c90000100001,1/' e/*.db_csv)");
}

// The spines may then send a packet to either leaf, and the leaves to either spine.
const std::string looping_groups =
    "awk '/^Switch/ {n++} n > 2 && /^Group / {print; getline; print; print \"1 0 0 1,2,\"; next} "
    "n > 2 && /^0x001/ {$3 = \"Free\"; $4 = 1} n <= 2 && /^0x001/ {$3 = \"Free\"; $4 = 1} 1' d/*.far >far; mv far "
    "d/ibdiagnet2.far;";

std::string with_state(const std::string& columns, const std::string& values) {
  std::string rows = "NodeGUID," + columns;
  for (char last : {'1', '2', '3', '4'}) rows += std::string("\\n0x0002c9000010000") + last + "," + values;
  return "rm -rf e; cp -r d e; sed -i 's/^START_AR_INFO/&\\n" + rows + "/' e/*.db_csv;";
}

TEST_F(Ibdiagnet, GroupsCountOnEverySlThatAdaptsHashesOrHeals) {
  ASSERT_EQ(run(looping_groups + "weft check d").status, 1);
  const std::string columns =
      "e,by_sl_en,enable_by_sl_mask,is_hbf_supported,by_sl_hbf_en,enable_by_sl_mask_hbf,fr_enabled";
  for (const auto& [values, verdict] : {std::pair("0,0,0,0,0,0,0", "SAFE:"),
                                        {"1,0,0,0,0,0,0", "UNSAFE"},
                                        {"1,1,0xfffe,1,1,0xffff,0", "UNSAFE"},
                                        {"0,0,0,1,0,0,0", "UNSAFE"},
                                        {"0,0,0,1,1,0x0001,0", "UNSAFE"},
                                        {"0,0,0,1,1,0,0", "SAFE:"},
                                        {"0,0,0,0,0,0,1", "UNSAFE"},
                                        {"1,1,0xfffe,1,1,0xfffe,0", "SAFE ON AN ASSUMPTION"}})
    EXPECT_THAT(run(with_state(columns, values) + "weft check e").out, StartsWith(verdict)) << values;
  EXPECT_THAT(run(with_state("e", "0") + "sed -i s/Free/HBF/ e/*.far; weft check e").out, StartsWith("UNSAFE"));
  EXPECT_THAT(run(with_state("e,fr_enabled", "0,1") + "sed -i s/Free/Static/ e/*.far; weft check e").out,
              StartsWith("UNSAFE"));
  for (const char* values : {"0,0,0,1,0,0,0", "0,0,0,0,0,0,1"})
    EXPECT_THAT(run(with_state(columns, values) + "rm e/*.far; weft check e").out, StartsWith("CANNOT JUDGE"))
        << values;
}

TEST_F(Ibdiagnet, GroupsAreReadAndWrittenInTheRealLayout) {
  const std::string heading = "Groups Definition:\nGroup     Sub Group   WHBF    Ports\n-----";
  EXPECT_THAT(run("cat d/*.far").out, HasSubstr(heading));
  EXPECT_THAT(run("weft check d -o r >log; cat r/groups.far").out, HasSubstr(heading));
  const Outcome outcome = run(R"(sed 's/^Switch.*/dump_ar: &\nAR Enabled: 1\nGroup top: 1/' d/*.far >groups.txt;)"
                              "weft check d/*.ibnetdiscover --lfts d/*.fdbs groups.txt --json");
  EXPECT_EQ(number_at(outcome.out, "/adaptive_entries"), 4);
  EXPECT_THAT(outcome.err, Not(HasSubstr("skipped")));
}

TEST_F(Ibdiagnet, AFolderWithoutTablesIsDiagnosedButNotJudged) {
  const Outcome outcome = run("rm d/*.fdbs; echo 'File version: 2' >d/ibdiagnet2.far; weft check d");
  EXPECT_THAT(outcome.out, AllOf(StartsWith("CANNOT JUDGE"), HasSubstr("--enable_output fdbs")));
  EXPECT_THAT(run("weft health d").out, StartsWith("2 FINDINGS"));
}

TEST_F(Ibdiagnet, AFolderBringsItsSwitchesStateToEveryCommand) {
  ASSERT_EQ(run("rm d/*.far; weft check d -o static && weft route d -o new").status, 0);
  for (const std::string& change :
       {with_state("e", "1"), with_state("e", "0") + "sed -i '/Switch/a PLFT_NUM: 1' e/*.fdbs;"}) {
    for (const char* command : {"check e", "check static --lfts e", "check d/*.lst --lfts e", "update e new -o plan"}) {
      const Outcome outcome = run(change + "weft " + command);
      EXPECT_THAT(outcome.out, HasSubstr("CANNOT JUDGE")) << change << command << outcome.err;
      EXPECT_EQ(outcome.status, 1);
    }
  }
  EXPECT_NE(run("ls plan").status, 0);
}

TEST_F(Ibdiagnet, AVerdictDoesNotDependOnAFilesName) {
  const std::string said = run("weft check d/*.ibnetdiscover --lfts d/*.fdbs").out;
  EXPECT_THAT(said, AllOf(StartsWith("SAFE ON AN ASSUMPTION"), HasSubstr("no switch routes adaptively")));
  EXPECT_EQ(run("cp d/*.ibnetdiscover cluster.net; cp d/*.fdbs tables; weft check cluster.net --lfts tables").out,
            said);
}

TEST_F(Ibdiagnet, LinksThatAreNotActiveAreAnAssumption) {
  EXPECT_THAT(run("sed -i '/^0x0002c90000100003,0x[0-9a-f]*,1,/s/,4$/,2/' d/*.db_csv; weft check d").out,
              HasSubstr("assuming that the links that were not active come up"));
}

TEST_F(Ibdiagnet, ANetDumpCutAfterACableBetweenSwitchesIsNeverRouted) {
  const int first = std::stoi(run("grep -n -m1 spine d/*.net_dump").out);
  const int last = std::stoi(run("grep -n ACT d/*.net_dump | tail -n 1").out);
  for (int lines = first; lines < last; ++lines)
    EXPECT_EQ(run("head -n " + std::to_string(lines) + " d/*.net_dump | weft route -").status, 2) << lines;
}

TEST_F(Ibdiagnet, KeysReachNoOutput) {
  const Outcome outcome =
      run("for c in info check route health whatif; do weft $c d; weft $c d --json; done 2>&1; weft check d -o r "
          "--html p.html; "
          "weft info d --export cables; cat r/* p.html; sed -i 's/,0x5ec2e75ec2e75ec2,/,0x5ec2e75ec2e75ec2 x,,/; "
          "s/PortNum,MKey/MKey,PortNum/' d/*.db_csv; weft info d 2>&1");
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("leaf-1"), HasSubstr("must be a number"), Not(HasSubstr("5ec2e7"))));
}

TEST_F(Ibdiagnet, PortsGoByTheirLabelsAndNodesByAnyName) {
  EXPECT_THAT(run("weft path d gpu01 0x0002c90000200004").out,
              AllOf(HasSubstr("port 1/2/2 (4)"), HasSubstr("other ways")));
  EXPECT_EQ(number_at(run("weft path d --through leaf-1:1/2/1 --json").out, "/crossings/0/routes"), 4);
  EXPECT_THAT(run("weft path d gpu1 gpu02").err, HasSubstr("the nearest are 'gpu01'"));
  EXPECT_THAT(run("weft whatif d --fail 'leaf-2*'").out, HasSubstr("\"gpu03 mlx5_0\""));
  EXPECT_THAT(run("echo '0x0002c90000100002 \"rack 7\"' >names; weft health d --node-name-map names").out,
              HasSubstr("\"rack 7\""));
}

TEST_F(Ibdiagnet, HealthListsTheWorstFirst) {
  const std::string json = run("weft health d --json").out;
  EXPECT_EQ(json_at(json, "/findings/0/kind") + json_at(json, "/findings/0/guid") + json_at(json, "/findings/0/port") +
                json_at(json, "/findings/0/counter") + json_at(json, "/findings/0/value") +
                json_at(json, "/findings/1/kind"),
            R"("flapping""0x0002c90000100002"3"LinkDownedCounter"14"errors")");
  EXPECT_THAT(run("weft health d --hosts 'gpu0[1-2]'").out, AllOf(HasSubstr("Symbol"), Not(HasSubstr("flapping"))));
  EXPECT_THAT(run("weft health d --since d --strict").out, StartsWith("NOTHING FOUND\n"));
  EXPECT_THAT(run("weft health d/*.lst").out, HasSubstr("counters are UNCHECKED"));
  EXPECT_EQ(run("weft health d --strict --csv f.csv").status, 1);
  EXPECT_THAT(run("cat f.csv").out, StartsWith("kind,name,guid,port,label,far_name"));
  EXPECT_EQ(run("weft health d --csv d/*.db_csv").status, 2);
}

TEST_F(Ibdiagnet, HealthDoesNotPassWhatItCannotSee) {
  EXPECT_THAT(run("weft health d --since d").err, HasSubstr("no counter has moved"));
  EXPECT_EQ(run("weft health fattree:k=4 --strict").status, 1);
  EXPECT_THAT(
      run("printf 'Errors for 0x1\\nGUID 0x1 port ALL: [LinkDownedCounter == 14]\\n' >q; weft health d --counters q")
          .err,
      HasSubstr("no Summary line"));
  const Outcome lost = run("rm d/*.far; sed -i 's/0x0017 : 003/0x0017 : 001/' d/*.fdbs; weft health d --json");
  EXPECT_EQ(json_at(lost.out, "/findings/0/kind") + json_at(lost.out, "/findings/0/value"), R"("lost_routes"2)");
}

TEST_F(Ibdiagnet, CountersThatTellNothingAreSaidTo) {
  const Outcome outcome =
      run("cp -r d old; sed -i 's/,14,0,/,2,0,/; s/,5200,/,65535,/; s/\\(200004,1\\),0,/\\1,N\\/A,/' d/*.db_csv; weft "
          "health d --since old");
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("LinkDownedCounter was reset"), HasSubstr("SymbolErrorCounter is stuck"),
                                 HasSubstr("not listed  1 counter_missing"), HasSubstr("rose by at least 60,335")));
}

TEST_F(Ibdiagnet, TablesOfAnotherDayAreAnAssumption) {
  const Outcome outcome =
      run("sed -i '1i # Running timestamp : 2026-03-09 08:00:00 CET +0100' d/*.db_csv;"
          "sed -i '1i # Running timestamp : 2026-03-01 08:00:00 CET +0100' d/*.fdbs; weft check d");
  EXPECT_THAT(outcome.out, HasSubstr("nothing has changed between the days of the files"));
  EXPECT_THAT(outcome.err, HasSubstr("ibdiagnet2.fdbs from 2026-03-01"));
}

TEST_F(Ibdiagnet, HealthReadsTheStandardToolsToo) {
  const Outcome outcome = run(
      R"(printf 'Errors for 0x2c90000100001 "leaf"\n   GUID 0x2c90000100001 port 4: [PortRcvErrors == 900]\n' >e;)"
      R"(printf '# Port counters: Lid 23 port 1\nLinkDownedCounter:.......9\n' >p; weft health d/*.lst --counters e p)");
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("PortRcvErrors is 900"), HasSubstr("LinkDownedCounter is 9"), HasSubstr("gpu03")));
}

}  // namespace
}  // namespace weft::test
