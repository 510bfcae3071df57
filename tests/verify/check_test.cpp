#include <gtest/gtest.h>

#include <weft/analysis.hpp>
#include <weft/basics.hpp>
#include <weft/verify.hpp>

#include "report/phrases.hpp"
#include "support/fabrics.hpp"
#include "support/naive_check.hpp"

namespace weft::test {
namespace {

void corrupt_tables(const Fabric& fabric, Routing& routing, Random& random) {
  for (std::uint32_t left = random.below(6); left > 0; --left) {
    const SwitchId at{random.below(fabric.switches.size())};
    const auto port =
        static_cast<Port>(random.below(8) == 0 ? no_route : random.below(fabric.switches[at].port_count + 2U));
    routing.tables.set(at, TargetId{random.below(fabric.owner.size())}, port);
  }
}

void scramble_lanes(const Fabric& fabric, Routing& routing, Random& random) {
  const unsigned vls = 2 + random.below(3);
  const bool drops = random.below(4) == 0;
  const bool by_turn = random.below(2) == 0;
  const auto any_table = [&] {
    return SlToVl::from([&](unsigned sl) {
      return drops && random.below(40) == 0 ? drop_vl : by_turn ? random.below(vls) : sl % vls;
    });
  };
  PathSls& sls = routing.sls;
  sls.class_count = 1 + random.below(6);
  for (std::size_t i = 0; i < fabric.endpoints.size(); ++i)
    sls.source_class.add(SlClass{random.below(sls.class_count)});
  for (std::size_t i = 0; i < fabric.owner.size(); ++i) sls.target_class.add(SlClass{random.below(sls.class_count)});
  for (std::size_t i = 0; i < sls.class_count * sls.class_count; ++i)
    sls.between.push_back(static_cast<Sl>(random.below(4)));
  for (SwitchId at : fabric.switches.ids()) {
    for (Port in : connected_ports(fabric, at)) {
      for (Port out : connected_ports(fabric, at)) routing.lanes.set_turn(fabric, at, in, out, any_table());
    }
  }
  for (EndpointId host : fabric.hosts()) routing.lanes.set_source(fabric, host, any_table());
}

TEST(Check, AgreesWithTheNaiveCheckerOnCorruptedRoutings) {
  std::set<std::vector<bool>> outcomes;
  for (std::uint64_t seed = 0; seed < 600 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed, 1);
    Cabling cabling = cabling_of(seed % 4 == 0 ? shuffled("torus:5x2,p=1", seed, 0.1) : odd_fabric(seed));
    for (Cable& cable : cabling.cables) cable.vls = seed % 5 == 0 && random.below(8) == 0 ? 2 : 0;
    const Fabric fabric = build_fabric(std::move(cabling));
    Routing routing = shortest_routing(fabric);
    corrupt_tables(fabric, routing, random);
    if (seed % 3 != 0) scramble_lanes(fabric, routing, random);
    const Verdict verdict = check(fabric, routing);
    expect_naive_checker_agrees(fabric, routing, verdict);
    outcomes.insert({verdict.reach.lost_pairs == 0, verdict.deadlock_free(), verdict.reply_safe(), verdict.sl0_safe(),
                     verdict.deadlock_free_all_lids()});
  }
  EXPECT_GE(outcomes.size(), 12U) << "the samples must tell the verdicts apart";
}

TEST(Check, AVerdictIsUncheckedUntilAProofHasFinished) {
  const Verdict none;
  EXPECT_EQ(none.standing(), Standing::unchecked);
  EXPECT_FALSE(none.deadlock_free() || none.reply_safe() || none.sl0_safe() || none.mixed_sl_safe() ||
               none.deadlock_free_all_lids() || none.passes() || none.fit_to_install() || none.transition_safe());
  EXPECT_TRUE(headline(none).starts_with("UNCHECKED"));
  const Fabric line = fabric_of("mesh:3");
  const Verdict alone = check(line, shortest_routing(line));
  EXPECT_EQ(alone.standing(), Standing::proven);
  EXPECT_FALSE(alone.transition_safe()) << "no earlier routing was given";
  EXPECT_THROW(check(fabric_of("mesh:4"), shortest_routing(line)), InputError);
}

// Each SL alone breaks the ring, SL 0 at switch 0 and SL 1 at switch 2, by taking VL 1 for one hop.
TEST(Check, SlsThatAreSafeAloneCanLoopTogether) {
  const Fabric ring = fabric_of("torus:5");
  Routing routing = shortest_routing(ring);
  routing.sls = sls_by_pair(ring, [](EndpointId, std::span<char> row) { std::fill(row.begin(), row.end(), 1); });
  for (Sl sl : {Sl{0}, Sl{1}}) {
    const SwitchId at{2U * sl};
    each_turn(ring, at, [&](Port in, const Channel& out) {
      if (ring.socket(at, in).channel != no_id<ChannelId>)
        routing.lanes.set_turn(ring, at, in, out.from_port, SlToVl::from([&](unsigned each) { return each == sl; }));
    });
  }
  const Verdict verdict = check(ring, routing);
  EXPECT_TRUE(verdict.deadlock_free() && verdict.reply_safe() && verdict.sl0_safe());
  EXPECT_FALSE(verdict.mixed_sl_safe());
  EXPECT_EQ(worst_loop(verdict).steps.size(), 5U);
  expect_naive_checker_agrees(ring, routing, verdict);
}

TEST(Check, ShortestPathsOnARingLoopAllTheWayRound) {
  const Fabric ring = fabric_of("torus:7");
  const Verdict verdict = check(ring, shortest_routing(ring));
  EXPECT_FALSE(verdict.passes());
  EXPECT_EQ(verdict.loops.granted.size(), 7U);
  const Loads loads = loads_of(ring, shortest_routing(ring));
  EXPECT_EQ(loads.max_load, 1U + 2 + 3);
  EXPECT_EQ(loads.load_bound, 6U);
  EXPECT_EQ(loads.stretch, 1);
}

TEST(Check, NamesEachCauseOfALostRoute) {
  const Fabric line = fabric_of("mesh:3,p=2,ports=6");
  const TargetId target = line.endpoints[line.switches[SwitchId{2}].hosts.first].targets.first;
  const SwitchId middle{1};
  const Port backwards = line.channels[line.leaving(middle).first].from_port;
  for (const auto& [port, cause] : {std::pair(no_route, Loss::no_entry),
                                    {6, Loss::dead_port},
                                    {1, Loss::wrong_endpoint},
                                    {backwards, Loss::forwarding_loop}}) {
    Routing routing = shortest_routing(line);
    routing.tables.set(middle, target, port);
    const Reachability reach = check(line, routing).reach;
    EXPECT_EQ(reach.lost_pairs, 4U);
    EXPECT_EQ(reach.forwarding_loop_pairs, cause == Loss::forwarding_loop ? 4U : 0U);
    ASSERT_EQ(reach.examples.size(), 1U);
    EXPECT_EQ(reach.examples[0].cause, cause);
  }
}

TEST(Check, PermutationBandwidthOfTwoSwitchesWithTwoHostsEach) {
  // Of the 24 permutations, 4 send all four flows across the cable, at half speed. In the others none shares it.
  const Fabric pair = fabric_of("mesh:2,p=2");
  EXPECT_NEAR(permutation_bandwidth(pair, shortest_routing(pair).tables), 1 - 0.5 * 4 / 24, 0.02);
}

}  // namespace
}  // namespace weft::test
