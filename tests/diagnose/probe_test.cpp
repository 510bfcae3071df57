#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include <weft/jobs.hpp>

#include "support/command.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;
using CableEnd = std::pair<Guid, Port>;

// Each by the lower of its switches' ends, with the end that sends.
std::vector<std::pair<CableEnd, CableEnd>> cables_of(const SavedRouting& source, const PairTest& test) {
  const Fabric& fabric = source.fabric;
  std::vector<std::pair<CableEnd, CableEnd>> cables;
  for (EndpointId host : {test.source, test.target}) {
    const CableEnd end(fabric.node(fabric.endpoints[host].at).guid, fabric.endpoints[host].switch_port);
    cables.emplace_back(end, end);
  }
  for (const TracedHop& hop :
       trace(fabric, source.routing, test.source, fabric.endpoints[test.target].targets.first, 0).hops) {
    const Channel& link = fabric.channels[hop.channel];
    const CableEnd from(fabric.node(link.from).guid, link.from_port);
    cables.emplace_back(std::min(from, CableEnd(fabric.node(link.to).guid, link.to_port)), from);
  }
  return cables;
}

class Trials {
 public:
  explicit Trials(const Fabric& fabric) : source_{fabric, routed(fabric).routing}, probe_(plan_pair_tests(source_)) {}

  void expect_every_cable_singled_out(std::size_t most_rounds) {
    std::map<CableEnd, std::vector<std::size_t>> tests_of;
    std::set<std::pair<std::size_t, CableEnd>> taken;
    for (std::size_t i = 0; i < probe_.plan.size(); ++i) {
      for (const auto& [cable, sender] : cables_of(source_, probe_.plan[i])) {
        ASSERT_TRUE(taken.emplace(probe_.plan[i].round, sender).second) << "two pairs of a round share a link";
        tests_of[cable].push_back(i);
      }
    }
    std::set<std::vector<std::size_t>> distinct;
    for (const auto& [cable, tests] : tests_of) {
      distinct.insert(tests);
      cables_.push_back(cable);
    }
    fmt::print("{} rounds with {} pairs for {} cables\n", probe_.plan.back().round, probe_.plan.size(),
               tests_of.size());
    EXPECT_EQ(tests_of.size(), probe_.testable_cables);
    EXPECT_EQ(distinct.size(), tests_of.size());
    EXPECT_LE(probe_.plan.back().round, most_rounds);
  }

  // In how many runs the first findings are exactly the slow cables.
  unsigned successes(std::size_t faults, unsigned runs) {
    unsigned count = 0;
    for (std::uint64_t seed = 0; seed < runs; ++seed) {
      Random random(seed, faults);
      std::map<CableEnd, double> slow;
      while (slow.size() < faults) slow[cables_[random.below(cables_.size())]] = 0.25 + 0.5 * random.unit();
      std::vector<PairResult> results;
      measure(probe_.plan, slow, random, results);
      Probe found = explain_pair_results(source_, results);
      if (faults > 1 && !found.plan.empty()) {
        measure(found.plan, slow, random, results);
        found = explain_pair_results(source_, results);
      }
      const auto is_slow = [&](const Fault& each) {
        return slow.contains({each.near.guid, each.near.port}) || slow.contains({each.far.guid, each.far.port});
      };
      count += found.findings.size() >= faults && std::ranges::all_of(std::span(found.findings).first(faults), is_slow)
                   ? 1U
                   : 0U;
    }
    fmt::print("{} slow: {} of {} runs\n", faults, count, runs);
    return count;
  }

 private:
  void measure(const std::vector<PairTest>& plan, const std::map<CableEnd, double>& slow, Random& random,
               std::vector<PairResult>& results) const {
    for (const PairTest& test : plan) {
      double share = 1;
      for (const auto& [cable, sender] : cables_of(source_, test))
        share = slow.contains(cable) ? std::min(share, slow.at(cable)) : share;
      const double normal =
          std::sqrt(-2 * std::log(1 - random.unit())) * std::cos(2 * std::numbers::pi * random.unit());
      results.push_back({{{test.source, test.target}}, 380 * share * (1 + 0.03 * normal)});
    }
  }

  SavedRouting source_;
  Probe probe_;
  std::vector<CableEnd> cables_;
};

TEST(Probe, SinglesOutEveryCableInFewRoundsAndNamesTheSlowOnes) {
  std::vector<std::pair<Fabric, std::size_t>> cases{{racked("fattree:k=8", 1, 0.02), 12}};
  for (const auto& [name, rounds] : {std::pair("dgx-ndr.net", 6U), {"selene-compute.net", 12U}}) {
    if (const auto path = real_fabric(name)) cases.emplace_back(load_routable_fabric(*path), rounds);
  }
  const unsigned runs = case_count("WEFT_PROBES", 4);
  for (const auto& [fabric, rounds] : cases) {
    Trials trials(fabric);
    trials.expect_every_cable_singled_out(rounds);
    EXPECT_GE(100 * trials.successes(1, runs), 99 * runs);
    EXPECT_GE(100 * trials.successes(3, runs), 90 * runs);
  }
}

class ProbeCommand : public testing::Test {
 protected:
  ProbeCommand() { sandbox.output("weft route fattree:k=4 -o r; weft probe r -o plan.csv"); }

  // The plan, with what an awk expression gives for each row.
  std::string told(const std::string& gbps) const {
    sandbox.output("awk -F, -v OFS=, '{ print $0, NR == 1 ? \"gbps\" : " + gbps + " }' plan.csv >results.csv");
    return sandbox.output("weft probe r --results results.csv");
  }

  Sandbox sandbox;
};

TEST_F(ProbeCommand, TheSimulatorsSlowCableIsFound) {
  sandbox.output(
      "weft info r --export cables | sed '/pod1-spine0.*core1\\|core1.*pod1-spine0/s/4x/1x/' >slow.csv;"
      "weft check slow.csv --lfts r/lfts.dump -o slow; weft probe slow --simulate -o results.csv");
  const Outcome outcome = sandbox.run("weft probe r --results results.csv --strict");
  EXPECT_THAT(outcome.out.substr(0, outcome.out.find('\n')),
              testing::AllOf(testing::StartsWith("1 FINDING"), HasSubstr("pod1-spine0"), HasSubstr("core1"),
                             testing::ContainsRegex("at 2[4-6]%")));
  EXPECT_EQ(outcome.status, 1);
}

TEST_F(ProbeCommand, FailedAndMissingTestsAreEvidence) {
  EXPECT_THAT(told("97"), testing::StartsWith("NOTHING SLOW"));
  EXPECT_THAT(told("$1 == 2 ? \"\" : 97"), testing::StartsWith("NOTHING SLOW"));
  for (const std::string word : {"failed", "", "0"})
    EXPECT_THAT(told("/node0005/ ? \"" + word + "\" : 97"), testing::StartsWith("1 FINDING: \"node0005 HCA-1\""))
        << word;
  EXPECT_THAT(told("$2 ~ /node0005/ ? 40 : 97"), HasSubstr("from it ran at 41%"));
  EXPECT_THAT(
      sandbox
          .run("sed -i 3s/97$/fast/ results.csv; sed -i 3s/40$/fast/ results.csv; weft probe r --results results.csv")
          .err,
      HasSubstr("results.csv:3"));
}

TEST_F(ProbeCommand, ReadsListsAndMatricesAndSaysWhatItCannotTellApart) {
  write_text(sandbox / "matrix",
             "Burn-in\r\n;node0000;node0001;node0002;node0003\r\nnode0000;;97,1;96,0;40,5\r\nnode0001;;;97,2;41,"
             "0\r\nnode0002;;;;40,0\r\n");
  EXPECT_THAT(sandbox.output("weft probe r --results matrix"), testing::StartsWith("1 FINDING: \"node0003"));
  write_text(sandbox / "list", "node0000 node0001 97\nnode0001 node0000 96\nnode0000 node0002 30\n");
  EXPECT_THAT(sandbox.output("weft probe r --results list -o second.csv"),
              testing::AllOf(HasSubstr("one of 3 that"), HasSubstr("Tests that would clear")));
  EXPECT_EQ(occurrences(read_file(sandbox / "second.csv"), "\n"), 4U);
}

TEST_F(ProbeCommand, KeepsToTheListedHostsAndToWhatAdaptiveRoutingLeaves) {
  const std::string json = sandbox.output("weft probe r --hosts 'node[0000-0003]' --json");
  EXPECT_THAT(json, testing::Not(HasSubstr("node0004")));
  EXPECT_THAT(json_at(json, "/untestable"), HasSubstr("core0"));
  const Outcome outcome = sandbox.run("weft route r --adaptive -o a >log; weft probe a --json");
  EXPECT_THAT(outcome.err, HasSubstr("only of adapters"));
  EXPECT_EQ(number_at(outcome.out, "/testable_cables"), 16);
}

TEST_F(ProbeCommand, TheExampleScriptRunsAPlan) {
  write_text(
      sandbox / "ssh",
      "#!/bin/sh\ncase \"$*\" in *node0007*) exit 1;; esac\necho ' 1048576    5000   0.00   97.25   0.011593'\n");
  sandbox.output(
      "chmod +x ssh; sed -i s/HCA-1/mlx5_0/g plan.csv r/fabric.net; PATH=$PWD:$PATH SECONDS_TO_START=0 "
      "'" WEFT_SOURCE_DIR "/examples/probe/run-pairs' plan.csv >results.csv");
  EXPECT_THAT(sandbox.output("weft probe r --results results.csv"), testing::StartsWith("1 FINDING: \"node0007"));
}

}  // namespace
}  // namespace weft::test
