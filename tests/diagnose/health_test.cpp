#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "rig/made_up_cluster.hpp"
#include "support/command.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(Health, PlantedFaultsComeFirstAndHealthyCablesStayOut) {
  constexpr std::array specs{"rails:servers=32,rails=8,k=32", "rails:servers=48,rails=4,k=24",
                             "tree:hosts=160,k=24,taper=2", "rails:servers=64,rails=2,k=16"};
  constexpr std::array kinds{FaultKind::flapping, FaultKind::flapping,   FaultKind::errors, FaultKind::errors,
                             FaultKind::slow,     FaultKind::bit_errors, FaultKind::stalls, FaultKind::module};
  std::size_t planted = 0, found = 0, healthy = 0, listed = 0;
  const Sandbox sandbox;
  for (std::uint64_t seed = 1; seed <= case_count("WEFT_CLUSTERS", 40); ++seed) {
    MadeUpCluster cluster(specs.at(seed % specs.size()), seed);
    Random random(seed);
    std::map<std::size_t, FaultKind> faults;
    for (const std::size_t count = 1 + random.below(10); faults.size() < count;) {
      const FaultKind kind = kinds.at(random.below(kinds.size()));
      faults[cluster.plant(kind)] = kind;
    }
    cluster.write(sandbox / "d");
    const std::vector<Faults> rows = by_cable(diagnose_health({sandbox / "d"}).faults);
    planted += faults.size();
    healthy += cluster.cable_count() - faults.size();
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const auto fault = faults.find(cluster.cable_of(rows[row].front()).value_or(SIZE_MAX));
      if (fault == faults.end()) fmt::print("seed {}: healthy: {}\n", seed, describe(rows[row].front()));
      listed += fault == faults.end() ? 1U : 0U;
      if (fault == faults.end() || row >= 15 || std::ranges::count(rows[row], fault->second, &Fault::kind) == 0)
        continue;
      faults.erase(fault);
      ++found;
    }
    for (const auto& [cable, kind] : faults) fmt::print("seed {}: missed {}\n", seed, to_string(kind));
  }
  fmt::print("{} of {} faults in the first 15 rows; {} of {} healthy cables listed\n", found, planted, listed, healthy);
  EXPECT_GE(100 * found, 98 * planted);
  EXPECT_LE(200 * listed, healthy);
}

// The first switch has four hosts on its ports 1 to 4, whose LIDs are 1 to 4 too.
std::string health_with(const std::string& counters, const std::string& flags = "") {
  const Sandbox sandbox;
  write_text(sandbox / "c", counters);
  const Outcome outcome = sandbox.run("weft health mesh:2,p=4,ports=8 --counters c " + flags);
  return fmt::format("{}{}exit {}", outcome.out, outcome.err, outcome.status);
}

std::string errors_on(int port, const std::string& items) {
  return fmt::format(
      "Errors for 0x200000001000000 \"s\"\n GUID 0x200000001000000 port {}: {}\n## Summary: 10 nodes checked\n", port,
      items);
}

TEST(Health, CountersAreReadUnderEveryName) {
  EXPECT_THAT(
      health_with(errors_on(2, "[SymbolErrors == 9000] [LinkDowned == 40] [RcvErrors == 700] [XmtDiscards == 500]")),
      AllOf(HasSubstr("LinkDownedCounter is 40"), HasSubstr("SymbolErrorCounter is 9,000"),
            HasSubstr("PortRcvErrors is 700"), HasSubstr("PortXmitDiscards is 500")));
  for (const char* text :
       {"Port=1 Lid=0x0002 GUID=0x0200000002000002 Device=1 Port Name=a\n---\nsymbol_error_counter=0x00001388\n",
        "# Port counters: Lid 0x2 port 1\nPortSelect:....1\nSymbolErrors:....5000\n",
        "#warn: counter SymbolErrors = 5000 \t(threshold 10) lid 2 port 1\n",
        "Errors for 0x200000002000002 \"a\"\n   1: [SymbolErrors == 5000]\n"})
    EXPECT_THAT(health_with(text), AllOf(HasSubstr("node0001"), HasSubstr("SymbolErrorCounter is 5,000"))) << text;
  EXPECT_THAT(health_with(errors_on(2, "[QuantumErrors == 7] [VL15Dropped == 3]")),
              AllOf(HasSubstr("not judged them: 'QuantumErrors'\n"), Not(HasSubstr("VL15"))));
}

TEST(Health, WhatTheCountersDoNotTellIsNotPassed) {
  EXPECT_THAT(
      health_with("## Summary: 9 nodes checked\n## 16 ports checked, 0 ports\n## 16 PMA query failures\n", "--strict"),
      AllOf(HasSubstr("could not be read"), HasSubstr("UNCHECKED"), HasSubstr("exit 1")));
  EXPECT_THAT(health_with(" GUID 0x200000001000000 port 2: [PortRcvErrors == 2 (2.000)]\n", "--strict"),
              AllOf(HasSubstr("the others are UNKNOWN"), HasSubstr("exit 1")));
  EXPECT_THAT(health_with(errors_on(7, "[SymbolErrorCounter == 48000] [LinkDownedCounter == 90]")),
              AllOf(HasSubstr("flapping+errors"), HasSubstr("port 7"), HasSubstr("no link now")));
  EXPECT_THAT(Sandbox()
                  .run("weft sim mesh:2 --load 0.1 --counters c >log; sed '/START_PM_INFO/,$d' c >old; weft health c "
                       "--since old")
                  .err,
              HasSubstr("the older dump has no counters"));
}

TEST(Health, WhatIsNoFaultIsNotListed) {
  for (const char* items :
       {"[PortXmitWait == 300]", "[SymbolErrorCounter == 20]", "[PortXmitDiscards == 9000] [LinkDownedCounter == 2]",
        "[PortXmitDiscards == 9000] [PortInactiveDiscards == 8900]"})
    EXPECT_THAT(health_with(errors_on(2, items), "--strict"), AllOf(StartsWith("NOTHING FOUND\n"), HasSubstr("exit 0")))
        << items;
  EXPECT_THAT(health_with(errors_on(2, "[PortXmitDiscards == 9000] [PortInactiveDiscards == 89]")),
              HasSubstr("1 discards"));
}

TEST(Health, OnlyTheCountThatNoSiblingSharesIsFlapping) {
  const Sandbox sandbox;
  std::string counters;
  const Fabric fabric = fabric_of("rails:servers=4,rails=8,k=16");
  for (EndpointId host : fabric.hosts()) {
    const Endpoint& end = fabric.endpoints[host];
    const std::string& name = fabric.nodes[end.node].name;
    const int downs = std::array{10, 10, 10, 11, 48, 48, 48, name.starts_with("node0002") ? 102 : 48}.at(
        static_cast<std::size_t>(name.back() - '0'));
    counters += fmt::format("GUID {} port {}: [LinkDownedCounter == {}]\n", guid_text(fabric.node(end.at).guid),
                            end.switch_port, downs);
  }
  write_text(sandbox / "c", counters + "## Summary:\n");
  EXPECT_THAT(
      sandbox.output("weft health rails:servers=4,rails=8,k=16 --counters c"),
      AllOf(StartsWith("1 FINDING: 1 flapping"), HasSubstr("node0002 mlx5_7"), HasSubstr("4 servers restarted")));
}

TEST(Health, NoRootOfCongestionComesFromMadeUpRoutes) {
  const Sandbox sandbox;
  sandbox.output(
      "weft route fattree:k=4 -o r; printf 'node0004 node0000\\nnode0008 node0000\\nnode0012 node0000\\n' >f;"
      "weft sim r --traffic file:f --load 0.8 --cycles 60000 --counters c.db_csv");
  EXPECT_THAT(sandbox.output("weft health r --counters c.db_csv"), HasSubstr("incast"));
  const Outcome alone = sandbox.run("weft health c.db_csv");
  EXPECT_THAT(alone.out, StartsWith("NOTHING FOUND"));
  EXPECT_THAT(alone.err, HasSubstr("only the forwarding tables lead to the cause"));
}

class Daily : public testing::Test {
 protected:
  void pass_days(int days) {
    for (int day = 0; day < days; ++day) {
      cluster.pass_a_day();
      cluster.write(sandbox / "dumps" / cluster.day());
    }
  }

  Sandbox sandbox;
  MadeUpCluster cluster{"rails:servers=16,rails=4,k=16", 3};
};

TEST_F(Daily, AHistorySaysWhatIsNewAndFixed) {
  const std::size_t mended = cluster.plant(FaultKind::flapping);
  const std::size_t lasting = cluster.plant(FaultKind::slow);
  pass_days(3);
  cluster.mend(mended);
  pass_days(2);
  const std::size_t fresh = cluster.plant(FaultKind::bit_errors);
  pass_days(1);
  sandbox.output(
      "cd dumps; tar czf a.tgz 2026-01-03; rm -r 2026-01-03; ln -s 2026-01-07 latest; head -c 900 2026-01-05/*csv "
      ">2026-01-05/cut;"
      "mv 2026-01-05/cut 2026-01-05/ibdiagnet2.db_csv");
  const Diagnosis now = diagnose_health({.history = sandbox / "dumps"});
  std::vector<std::string> news;
  for (const Faults& faults : {now.faults, now.fixed}) {
    for (const Fault& fault : faults)
      if (fault.kind != FaultKind::discards)
        news.push_back(fmt::format("{} {} {} {}", cluster.cable_of(fault).value_or(0), to_string(fault.trend),
                                   fault.first_seen, fault.last_seen));
  }
  EXPECT_THAT(news, testing::UnorderedElementsAre(fmt::format("{} new 2026-01-07 2026-01-07", fresh),
                                                  fmt::format("{} same 2026-01-02 2026-01-07", lasting),
                                                  fmt::format("{} fixed 2026-01-02 2026-01-04", mended)));
  EXPECT_THAT(now.fixed.front().per_day, testing::Optional(AllOf(testing::Ge(5), testing::Le(27))));
  EXPECT_THAT(now.fabric.warnings, testing::ElementsAre(HasSubstr("left out the dump of 2026-01-05")));
  pass_days(8);
  EXPECT_THAT(diagnose_health({.history = sandbox / "dumps"}).fixed, testing::IsEmpty());
}

TEST_F(Daily, ARisingRateIsWorse) {
  sandbox.output(
      "for day in 1:1000 2:2000 3:3000 4:9000; do mkdir -p h/2026010${day%:*}; sed s/,5200,/,${day#*:},/ "
      "'" WEFT_SOURCE_DIR "'/examples/ibdiagnet2/*csv >h/2026010${day%:*}/d.db_csv; done");
  EXPECT_THAT(sandbox.output("weft health --history h"), HasSubstr("WORSE, since 2026-01-01, 6,000 a day"));
  EXPECT_THAT(sandbox.output("weft health h/20260103 --history h"),
              AllOf(HasSubstr("since 2026-01-01, 1,000 a day"), Not(HasSubstr("WORSE"))));
}

TEST_F(Daily, KnownFaultsKeepItQuietUntilAnotherComes) {
  for (const FaultKind kind : {FaultKind::slow, FaultKind::module, FaultKind::errors}) cluster.plant(kind);
  pass_days(1);
  EXPECT_EQ(sandbox.run("weft health dumps/* --strict --csv known.csv").status, 1);
  EXPECT_THAT(read_file(sandbox / "known.csv"), AllOf(HasSubstr("MMA4Z00-NS"), HasSubstr("the leaf of node[")));
  EXPECT_THAT(sandbox.output("weft health dumps/* --strict --known known.csv"), StartsWith("NOTHING NEW"));
  cluster.plant(FaultKind::stalls);
  cluster.write(sandbox / "later");
  EXPECT_THAT(sandbox.run("weft health later --known known.csv").out, StartsWith("1 FINDING: 1 stalls"));
  write_text(sandbox / "own.csv", "Tickets\r\nKind\tName\tPort\r\nFlapping\tLEAF-2\t1/2/1\r\n\tgpu01\t*\r\n");
  EXPECT_EQ(sandbox.run("weft health '" WEFT_SOURCE_DIR "/examples/ibdiagnet2' --strict --known own.csv").status, 0);
}

TEST_F(Daily, FirmwareReportsAndStaleFilesAreNamed) {
  cluster.write(sandbox / "old");
  pass_days(2);
  sandbox.output(
      "cp -r dumps/2026-01-03 d; cp old/*.cables d; sed -i '0,/MT_838,0x1c,0x2a/s//MT_838,0x1c,0x29/' d/*csv;"
      "printf 'START_WARNINGS_PCI_DEGRADATION_CHECK\\nScope,NodeGUID,PortNumber,EventName,Summary\\n"
      "PORT,0x0200000001000000,1,DEGRADATION,\"enabled \"32\", active 16\"\\nNODE,0x0200000001000001,0,SM_KEY,\"is "
      "0x5ec2e7\"\\n"
      "END_WARNINGS_PCI_DEGRADATION_CHECK\\n' >>d/ibdiagnet2.db_csv");
  const Outcome outcome = sandbox.run("weft health d");
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("firmware 28.41.1000, where most of the model MT_838 have 28.42.1000"),
                                 HasSubstr("DEGRADATION: enabled \"32\", active 16"), HasSubstr("SM_KEY"),
                                 Not(HasSubstr("5ec2e7")), HasSubstr("NODE_NOT_SUPPORT_CAPABILITY")));
  EXPECT_THAT(
      outcome.err,
      HasSubstr("ibdiagnet2.cables from 2026-01-01; ibdiagnet2.db_csv, ibdiagnet2.net_dump_ext from 2026-01-03"));
}

TEST_F(Daily, TheShippedJobWritesMetricsThatTheShippedRulesAlertOn) {
  cluster.plant(FaultKind::flapping);
  pass_days(1);
  const std::string shipped = WEFT_SOURCE_DIR "/examples/monitoring/";
  const std::string promtool = WEFT_SOURCE_DIR "/build/tools/usr/bin/promtool ";
  // A stand-in for ibdiagnet, whose last argument is its folder.
  std::filesystem::create_directory(sandbox / "bin");
  write_text(sandbox / "bin/ibdiagnet", "#!/bin/sh\nfor last; do :; done\nmkdir -p $last\ncp " WEFT_SOURCE_DIR
                                        "/examples/ibdiagnet2/* $last\n"
                                        "sed -i 's/gpu01 mlx5_0/gpu01 \\\\\\xff/' $last/*csv\nexit 1\n");
  EXPECT_EQ(
      sandbox
          .run("chmod +x bin/*; mkdir m; PATH=$PWD/bin:$PATH WEFT_STATE=state WEFT_METRICS=m " + shipped + "weft-daily")
          .status,
      1);
  sandbox.output("weft health dumps/* --metrics m/dated.prom; for file in m/*; do " + promtool +
                 "check metrics <$file; done");
  const std::string metrics = sandbox.output("cat m/*");
  EXPECT_THAT(metrics,
              AllOf(HasSubstr("weft_health_findings{kind=\"flapping\"} 1\n"), HasSubstr("weft_check_passes 1\n"),
                    HasSubstr("weft_health_dump_timestamp_seconds 1767322800\n")));
  sandbox.output(promtool + "check rules " + shipped + "alerts.yml && " + promtool +
                 "test rules " WEFT_SOURCE_DIR "/tests/diagnose/alerts_test.yml");
  // Each query of the dashboard is valid, and the rules and it use only gauges that exist.
  std::string rules = "groups:\n- name: dashboard\n  rules:\n";
  const std::string dashboard = read_file(shipped + "dashboard.json");
  for (std::size_t panel = 0; panel < occurrences(dashboard, "\"expr\""); ++panel)
    rules += fmt::format("  - {{record: panel{0}, expr: {1}}}\n", panel,
                         json_at(dashboard, fmt::format("/panels/{}/targets/0/expr", panel)));
  write_text(sandbox / "panels.yml", rules);
  const std::string names = sandbox.output(
      promtool + "check rules panels.yml >log; grep -oh 'weft_[a-z_]*' panels.yml " + shipped + "alerts.yml");
  for (const std::string_view name : split(trim(names), '\n'))
    EXPECT_THAT(metrics, HasSubstr(fmt::format("# TYPE {} gauge", name)));
}

}  // namespace
}  // namespace weft::test
