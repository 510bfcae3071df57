#include <fmt/format.h>
#include <gmock/gmock.h>

#include <weft/pipelines.hpp>
#include <weft/topology.hpp>

#include <weft/change.hpp>
#include <weft/threads.hpp>
#include "change/change.hpp"
#include "report/phrases.hpp"
#include "support/fabrics.hpp"
#include "support/naive_check.hpp"

namespace weft::test {
namespace {

TEST(Reroute, OneDeadCableChangesFewEntriesAndItsReturnRestoresThem) {
  for (const char* spec : {"dragonfly:a=8,h=4,p=4", "torus:8x8x8,p=2", "fattree:k=16"}) {
    const Fabric whole = shuffled(spec);
    const Routing first = routed(whole).routing;
    Random random(1);
    for (unsigned trial = 0; trial < case_count("WEFT_DEAD_CABLES", 2); ++trial) {
      // Half of the trials cut the backbone, which is the hard case.
      const ChannelId up = first.backbone[SwitchId{random.below(whole.switches.size())}];
      const Fabric damaged = unplugged(
          whole, trial % 2 == 0 && up != no_id<ChannelId> ? up : ChannelId{random.below(whole.channels.size())});
      const CheckedRouting repaired = reroute(damaged, {}, whole, first);
      EXPECT_TRUE(repaired.verdict.fit_to_install() && repaired.verdict.reply_safe()) << spec << trial;
      EXPECT_EQ(repaired.change.value_or(Change{.sl_changes = 1}).sl_changes, 0U) << spec << trial;
      EXPECT_LE(repaired.change.value_or(Change{}).share_changed(), 0.02) << spec << trial;
      if (trial == 0) EXPECT_TRUE(reroute(whole, {}, damaged, repaired.routing).routing.tables == first.tables) << spec;
    }
  }
}

TEST(Reroute, KeepsEverySlThroughAnyHistory) {
  for (const auto& [spec, engine] : {std::pair("torus:5x6", "auto"),
                                     {"torus:5x5,cables=2,lmc=1", "ecube"},
                                     {"dragonfly:a=4,h=2,p=1", "auto"},
                                     {"dragonfly:a=4,h=2,p=1", "d3r"},
                                     {"fattree:k=4", "auto"},
                                     {"mesh:4x4", "updown"}}) {
    const Fabric whole = shuffled(spec);
    Fabric fabric = whole;
    Routing routing = routed(fabric, engine).routing;
    for (std::uint64_t step = 1; step <= 24; ++step) {
      SCOPED_TRACE(fmt::format("{} {} step {}", spec, engine, step));
      Cabling cabling = cabling_of(step % 8 == 0 ? whole : fabric);
      if (step % 8 != 0) step % 4 == 3 ? fail_switches(cabling, 1, step) : fail_cables(cabling, 1, step);
      Fabric next = build_fabric(std::move(cabling));
      CheckedRouting checked = reroute(next, {engine}, fabric, routing);
      expect_naive_checker_agrees(next, checked.routing, checked.verdict);
      EXPECT_TRUE(checked.verdict.fit_to_install());
      EXPECT_EQ(checked.verdict.multicast, MulticastVerdict::safe);
      const auto before = endpoints_by_guid(fabric);
      for (EndpointId source : next.hosts()) {
        for (EndpointId destination : next.hosts()) {
          const auto from = before.find(next.endpoints[source].address.port_guid);
          const auto to = before.find(next.endpoints[destination].address.port_guid);
          if (from == before.end() || to == before.end() || source == destination) continue;
          ASSERT_EQ(checked.routing.sls.sl(source, next.endpoints[destination].targets.first),
                    routing.sls.sl(from->second, fabric.endpoints[to->second].targets.first));
        }
      }
      fabric = std::move(next);
      routing = std::move(checked.routing);
    }
  }
}

TEST(Reroute, SaysLoudlyWhenSlsMustChange) {
  const Fabric fabric = fabric_of("torus:5x5");
  const Routing first = routed(fabric, "ecube").routing;
  EXPECT_THAT(all_warnings(fabric, reroute(fabric, {"auto", {4, 1}}, fabric, first)),
              testing::Contains(testing::StartsWith("SLs CHANGE for 264 host pairs")));
  EXPECT_TRUE(reroute(fabric, {"weave"}, fabric, first).routing.sls == first.sls);
}

std::uint64_t max_load(const Fabric& fabric, const Routing& routing) { return loads_of(fabric, routing).max_load; }

TEST(Reroute, ADeadCableTakesTwoStagesAndLeavesTheLoadBalanced) {
  for (const char* spec : {"dragonfly:a=6,h=3,p=3", "fattree:k=10"}) {
    const Fabric whole = shuffled(spec);
    const Routing first = routed(whole).routing;
    unsigned quick = 0;
    for (std::uint32_t channel = 0; channel < 10; ++channel) {
      const Fabric damaged = unplugged(whole, ChannelId{channel});
      const auto [repaired, update, is_cut_short] = next(Held{whole, first}, damaged);
      EXPECT_TRUE(update->verdict.hitless() && repaired.verdict.fit_to_install()) << spec << channel;
      quick += update->stages.size() <= 2 ? 1 : 0;
      if (channel == 0)
        EXPECT_LE(max_load(damaged, repaired.routing),
                  loads_under(damaged, "auto", repaired.verdict.vls).max_load * 115 / 100);
    }
    EXPECT_GE(quick, 9U) << spec;
  }
}

TEST(Reroute, ADeadSwitchOnATorusIsRepairedHitlesslyInFewStages) {
  for (const char* spec : {"torus:8x8,p=2", "torus:5x5x5"}) {
    for (const double dead : {0.0, 0.03}) {
      const Fabric whole = shuffled(spec, 1, dead);
      const Routing first = routed(whole).routing;
      const unsigned count = std::min<unsigned>(case_count("WEFT_DEAD_SWITCHES", 4), whole.switches.size());
      for (std::uint32_t turn = 0; turn < count; ++turn) {
        // The first few include the hardest.
        const std::size_t gone = (28 + 11 * turn) % whole.switches.size();
        Cabling cabling = cabling_of(whole);
        IdVector<NodeId, bool> is_dead(cabling.nodes.size());
        is_dead[id_at<NodeId>(gone)] = true;
        remove_nodes(cabling, is_dead);
        const Fabric damaged = build_fabric(std::move(cabling));
        const CheckedRouting repaired = next(Held{whole, first}, damaged, {.needs_plan = false}).goal;
        const Update update = plan_update(damaged, carry_over(whole, first, damaged).held(), repaired.routing);
        EXPECT_TRUE(repaired.verdict.standing() == Standing::proven && update.verdict.hitless())
            << spec << dead << gone;
        EXPECT_LE(update.stages.size(), 8U) << spec << dead << gone;
      }
    }
  }
}

TEST(Reroute, AutoLeavesEcubeHitlesslyAndKeepsItsSls) {
  for (const char* spec : {"torus:7", "torus:8x8", "torus:4x9,cables=2", "torus:5x5x3"}) {
    for (std::uint64_t seed = 1; seed <= 2; ++seed) {
      const Fabric fabric = shuffled(spec, seed, seed == 1 ? 0 : 0.01);
      const Routing old = routed(fabric, "ecube").routing;
      const CheckedRouting safe = reroute(fabric, {.options = {.vls = seed == 1 ? 4U : 2U}}, fabric, old);
      EXPECT_TRUE(safe.verdict.mixed_sl_safe() && safe.verdict.fit_to_install() && safe.routing.sls == old.sls) << spec;
      expect_naive_checker_agrees(fabric, safe.routing, safe.verdict);
      EXPECT_TRUE(plan_update(fabric, old, safe.routing).verdict.hitless()) << spec << seed;
    }
  }
}

TEST(Reroute, TheDetoursOfADeadCableSpreadOut) {
  const Fabric whole = load_routable_fabric("dragonfly:a=8,h=4,p=4");
  const Routing first = routed(whole).routing;
  Random random(1);
  for (int trial = 0; trial < 12; ++trial) {
    const ChannelId channel{random.below(whole.channels.size())};
    const Fabric damaged = unplugged(whole, channel);
    const CheckedRouting repaired = reroute(damaged, {}, whole, first);
    EXPECT_LE(max_load(damaged, repaired.routing),
              loads_under(damaged, "auto", repaired.verdict.vls).max_load * 110 / 100)
        << raw(channel);
  }
}

TEST(Reroute, HostsThatLeaveAndReturnLeaveTheLoadAsItWas) {
  const Fabric whole = shuffled("fattree:k=8");
  const Routing first = routed(whole).routing;
  Cabling cabling = cabling_of(whole);
  cabling.cables.resize(cabling.cables.size() - 2);
  const Fabric fewer = build_fabric(cabling);
  ASSERT_EQ(fewer.host_count + 2, whole.host_count);
  const CheckedRouting back = reroute(whole, {}, fewer, reroute(fewer, {}, whole, first).routing);
  EXPECT_LE(max_load(whole, back.routing), max_load(whole, first) * 105 / 100);
  EXPECT_LE(back.change.value_or(Change{1, 1}).share_changed(), 0.03);
}

TEST(Reroute, ANewEmptyLeafDrawsNoRoutes) {
  const Fabric whole = shuffled("fattree:k=8", 1, 0.03);
  const SwitchId leaf = whole.endpoints[EndpointId{}].at;
  const auto without_leaf = [&](bool keeps_switch) {
    Cabling cabling = cabling_of(whole);
    IdVector<NodeId, bool> gone(cabling.nodes.size());
    for (EndpointId host : whole.switches[leaf].hosts) gone[whole.endpoints[host].node] = true;
    gone[whole.switches[leaf].node] = !keeps_switch;
    remove_nodes(cabling, gone);
    return build_fabric(cabling);
  };
  const Fabric before = without_leaf(false);
  const Fabric after = without_leaf(true);
  const CheckedRouting checked = reroute(after, {}, before, routed(before).routing);
  EXPECT_TRUE(checked.verdict.fit_to_install());
  for (ChannelId id : after.leaving(leaf)) EXPECT_EQ(loads_of(after, checked.routing).routes[id], 0U);
}

TEST(Drain, EmptiesASwitchSoThatPullingItChangesNoRouteBetweenHosts) {
  for (const auto& [spec, port] :
       {std::pair("fattree:k=8", ""), {"dragonfly:a=4,h=2,p=2", ":4"}, {"torus:5x5", ":2"}}) {
    SCOPED_TRACE(spec);
    const Fabric whole = fabric_of(spec);
    const Routing first = routed(whole).routing;
    const SwitchId last = id_at<SwitchId>(whole.switches.size() - 1);
    const RouteRequest request{.drain = {whole.node(last).name + port}};
    const CheckedRouting drained = reroute(whole, request, whole, first);
    EXPECT_TRUE(drained.verdict.fit_to_install() && drained.verdict.reply_safe());
    EXPECT_FALSE(is_drained(whole, first, request.drain[0]));
    EXPECT_TRUE(is_drained(whole, drained.routing, request.drain[0]));
    EXPECT_TRUE(plan_update(whole, first, drained.routing).verdict.hitless());
    EXPECT_TRUE(reroute(whole, request, whole, drained.routing).routing.tables == drained.routing.tables);

    const WhatIf pulled = try_failures({whole, drained.routing}, {request.drain});
    // Only the entries for a pulled switch's own LID go.
    EXPECT_EQ(pulled.worst_first[0].change.entries_changed, *port == 0 ? whole.switches.size() - 1 : 0);
    EXPECT_LE(max_load(whole, reroute(whole, {}, whole, drained.routing).routing), max_load(whole, first) * 105 / 100);
  }
}

TEST(Drain, IsRefusedWithTheNamesOfTheHostsThatItWouldCutOff) {
  const Fabric line = fabric_of("mesh:4");
  const auto refusal = [&](const std::string& name) {
    return error_of<Refusal>([&] { route_and_check(line, {.drain = {name}}); });
  };
  const Channel& last = line.channels.back();
  for (const std::string& name : {std::string("s3"), fmt::format("s3:{}", last.from_port), std::string("s3:1")}) {
    EXPECT_THAT(refusal(name), testing::AllOf(testing::HasSubstr("cut off 1 host"),
                                              testing::HasSubstr(describe(line, line.switches.back().hosts.first))));
  }
  EXPECT_THAT(route_and_check(line, {.traffic = {.lenient = true}, .drain = {"s3"}}).warnings,
              testing::Contains(testing::HasSubstr("NOT drained")));
}

TEST(Auto, BalancesDamagedAndIrregularFabricsOnFourLanes) {
  for (const auto& [spec, dead, most] : {std::tuple("dragonfly:a=8,h=4,p=4", 0.03, 1836U),
                                         {"random:switches=256,degree=8,p=4", 0.0, 2600U},
                                         {"hyperx:12x8,p=7", 0.0, 700U}}) {
    const Fabric fabric = shuffled(spec, 1, dead);
    const CheckedRouting checked = routed(fabric);
    const Verdict& verdict = checked.verdict;
    EXPECT_TRUE(verdict.fit_to_install() && verdict.reply_safe() && verdict.vls <= 4) << spec;
    EXPECT_LE(max_load(fabric, checked.routing), most) << spec;
  }
}

std::string random_spec(Random& random) {
  const auto from = [&](unsigned lowest, unsigned highest) { return lowest + random.below(highest - lowest + 1); };
  const std::array<unsigned, 4> n{from(2, 6), from(1, 3), from(2, 5), from(1, 2)};
  return std::array{fmt::format("dragonfly:a={},h={},p={}", std::min(n[0], 5U), std::min(n[1], 2U), n[3]),
                    fmt::format("torus:{}x{}{},cables={}", n[0], n[2], n[1] == 1 ? "x3" : "", n[3]),
                    fmt::format("mesh:{}x{},lmc={}", n[0], n[2], n[3] - 1),
                    fmt::format("hyperx:{}x{}", n[0], n[2]),
                    fmt::format("fattree:k={}", 2 + 2 * n[3]),
                    fmt::format("dragonfly+:leaves={},spines=2,p=1,h={}", n[1] + 1, n[3]),
                    fmt::format("random:switches={},degree={}", 2 * n[0] * n[2], n[1] + 2)}
      .at(random.below(7));
}

TEST(Auto, NeverRefusesLoopsOrLosesAPair) {
  parallel_for(case_count("WEFT_RANDOM_FABRICS", 150), [](std::size_t seed) {
    Random random(seed);
    const std::string spec = random_spec(random);
    const double dead = 0.3 * random.unit();
    const Fabric fabric = seed % 8 == 0 ? odd_fabric(seed) : shuffled(spec, seed, dead, seed % 5 == 0 ? 1 : 0);
    const unsigned vls = 1 + random.below(8);
    const unsigned sls = 1U << random.below(5);
    const CheckedRouting checked = routed(fabric, "auto", vls, sls);
    EXPECT_TRUE(checked.verdict.fit_to_install() && checked.verdict.mixed_sl_safe() &&
                checked.verdict.multicast == MulticastVerdict::safe)
        << spec << " seed " << seed;
    EXPECT_TRUE(checked.routing.lanes.vl_span() <= vls && checked.routing.sls.highest() < sls)
        << spec << " seed " << seed;
    if (seed % 10 == 0) expect_naive_checker_agrees(fabric, checked.routing, checked.verdict);
  });
}

}  // namespace
}  // namespace weft::test
