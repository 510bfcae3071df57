// Safe routings, each with one seeded fault, judged by every path of the checker and by the naive one.

#include <gtest/gtest.h>

#include <mutex>

#include <weft/formats.hpp>
#include <weft/routing.hpp>
#include <weft/verify.hpp>

#include <weft/threads.hpp>
#include "rig/process.hpp"
#include "support/fabrics.hpp"
#include "support/naive_check.hpp"

namespace weft::test {
namespace {

std::vector<SavedRouting> safe_routings() {
  std::vector<SavedRouting> all;
  for (const auto& [spec, engine, vls] : {std::tuple("torus:5", "ecube", 2U),
                                          {"torus:6,lmc=1", "ecube", 2},
                                          {"torus:5x2", "ecube", 2},
                                          {"torus:7", "weave", 1},
                                          {"torus:7", "weave", 3},
                                          {"torus:3x3", "updown", 1},
                                          {"dragonfly:a=2,h=1,p=2", "dla", 2},
                                          {"dragonfly:a=3,h=1,p=1", "dla", 2},
                                          {"dragonfly:a=3,h=1,p=1", "d3r3", 3},
                                          {"dragonfly:a=2,h=1,p=1", "d3r", 2}}) {
    const Fabric fabric = shuffled(spec, all.size());
    all.push_back({fabric, routed(fabric, engine, vls).routing});
  }
  // Shortest paths on a ring, safe only because they pass switch 0 on VL 1.
  for (const char* spec : {"torus:5", "torus:5,p=2"}) {
    const Fabric ring = fabric_of(spec);
    Routing routing = shortest_routing(ring);
    routing.backbone.assign(5, no_id<ChannelId>);
    for (ChannelId id : ring.channels.ids()) {
      if (raw(ring.channels[id].to) + 1 == raw(ring.channels[id].from)) routing.backbone[ring.channels[id].from] = id;
    }
    each_turn(ring, SwitchId{}, [&](Port in, const Channel& out) {
      const bool passes_through = ring.channel_at(SwitchId{}, in) != no_id<ChannelId>;
      routing.lanes.set_turn(ring, SwitchId{}, in, out.from_port, SlToVl::all_on(passes_through ? 1 : 0));
    });
    all.push_back({ring, routing});
  }
  for (std::uint64_t seed = 0; all.size() < 19; ++seed) {
    const Fabric fabric = odd_fabric(seed);
    if (fabric.host_count > 1 && fabric.channels.size() > 4 && fabric.owner.size() < 30)
      all.push_back({fabric, routed(fabric).routing});
  }
  return all;
}

const Channel& any_channel(const Fabric& fabric, Random& random) {
  return fabric.channels[ChannelId{random.below(fabric.channels.size())}];
}

void mutate_entry(SavedRouting& saved, Random& random) {
  const Channel& channel = any_channel(saved.fabric, random);
  saved.routing.tables.set(channel.from, TargetId{random.below(saved.fabric.owner.size())},
                           random.below(4) == 0 ? static_cast<Port>(random.below(256)) : channel.from_port);
}

void mutate_sl(SavedRouting& saved, Random& random) {
  const PathSls old = saved.routing.sls;
  const EndpointId chosen{random.below(saved.fabric.endpoints.size())};
  const bool whole_row = random.below(2) == 0;
  const std::uint32_t column = random.below(saved.fabric.owner.size());
  saved.routing.sls = sls_by_pair(saved.fabric, [&](EndpointId source, std::span<char> row) {
    for (TargetId target : saved.fabric.owner.ids()) {
      const bool hit = source == chosen && (whole_row || raw(target) == column);
      row[raw(target)] = static_cast<char>(old.sl(source, target) ^ (hit ? 1 + random.below(3) : 0));
    }
  });
}

// One SL of one turn, or every turn from one port, which the quick proof still takes.
void mutate_lane(SavedRouting& saved, Random& random) {
  const Fabric& fabric = saved.fabric;
  const Channel& out = random.below(2) == 0 ? fabric.channels[ChannelId{}] : any_channel(fabric, random);
  const std::vector<Port> ports = connected_ports(fabric, out.from);
  const Port in = ports[random.below(ports.size())];
  const unsigned vl = random.below(8) == 0 ? drop_vl : random.below(4) % 3;
  SlToVl table = saved.routing.lanes.at_turn(out.from, in, out.from_port);
  table.set(random.below(2), vl);
  if (random.below(2) == 0) return saved.routing.lanes.set_turn(fabric, out.from, in, out.from_port, table);
  for (ChannelId each : fabric.leaving(out.from))
    saved.routing.lanes.set_turn(fabric, out.from, in, fabric.exit_ports[each], SlToVl::all_on(vl));
}

// Two hosts swap LIDs, or one gets a new one. The tables either follow the hosts or, after a swap, stay with the LIDs.
void mutate_lid(SavedRouting& saved, Random& random) {
  const Fabric earlier = saved.fabric;
  Cabling cabling = cabling_of(earlier);
  const std::size_t first_host = earlier.channels.size() / 2;
  const std::uint32_t one = random.below(earlier.host_count);
  const std::uint32_t other = random.below(earlier.host_count);
  Lid& lid = cabling.cables[first_host + one].ends[1].address.lid;
  std::swap(lid, cabling.cables[first_host + other].ends[1].address.lid);
  if (one == other) lid = 1024;
  saved.fabric = build_fabric(std::move(cabling));
  if (one == other || random.below(2) == 0) return;
  const IdRange<TargetId> these = earlier.endpoints[EndpointId{one}].targets;
  for (std::uint32_t n = 0; n < these.size(); ++n) {
    const std::span<Port> tree = saved.routing.tables.tree(these[n]);
    std::swap_ranges(tree.begin(), tree.end(),
                     saved.routing.tables.tree(earlier.endpoints[EndpointId{other}].targets[n]).begin());
  }
}

void mutate_multicast_port(SavedRouting& saved, Random& random) {
  saved.routing.multicast = multicast_groups(saved.fabric, saved.routing);
  saved.routing.backbone = {};
  auto& ports = saved.routing.multicast->at(0).ports;
  const Channel& added = any_channel(saved.fabric, random);
  if (random.below(2) == 0) ports.erase(ports.begin() + random.below(ports.size()));
  ports.emplace_back(added.from, added.from_port);
  std::sort(ports.begin(), ports.end());
  ports.erase(std::unique(ports.begin(), ports.end()), ports.end());
}

auto answers_of(const Verdict& verdict) {
  return std::tuple(verdict.standing(), verdict.deadlock_free(), verdict.reply_safe(), verdict.sl0_safe(),
                    verdict.mixed_sl_safe(), verdict.deadlock_free_all_lids(), verdict.multicast,
                    verdict.reach.unreachable_pairs(), verdict.reach.lost_other_pairs);
}

TEST(Mutation, EveryPathOfTheCheckerAgreesWithTheNaiveOne) {
  constexpr std::array mutations{mutate_entry, mutate_sl, mutate_lane, mutate_lid, mutate_multicast_port};
  const std::vector<SavedRouting> bases = safe_routings();
  for (const auto& [fabric, routing] : bases) ASSERT_TRUE(check(fabric, routing).fit_to_install());
  std::array<std::set<bool>, mutations.size()> fit;
  std::array<std::set<bool>, mutations.size()> safe_transition;
  std::mutex noting;
  parallel_for(case_count("WEFT_MUTATIONS", 600), [&](std::size_t seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const SavedRouting& base = bases[seed % bases.size()];
    SavedRouting mutant = base;
    const std::size_t kind = seed % mutations.size();
    mutations.at(kind)(mutant, random);
    const Fabric& fabric = mutant.fabric;
    const CarriedOver before = carry_over(base.fabric, base.routing, fabric);

    const Verdict full = check(fabric, mutant.routing, {&before.held(), false});
    const Verdict quick = check(fabric, mutant.routing, {&before.held()});
    expect_naive_checker_agrees(fabric, mutant.routing, full);
    EXPECT_EQ(answers_of(quick), answers_of(full));
    const Verdict measured = check(fabric, mutant.routing);
    EXPECT_EQ(answers_of(measured), answers_of(full));
    const auto figures = [](const Verdict& each) { return std::tie(each.vls, each.sls); };
    EXPECT_TRUE(figures(measured) == figures(full));
    EXPECT_EQ(full.transition_safe(), naive_transition_is_safe(base.fabric, base.routing, fabric, mutant.routing));
    EXPECT_EQ(quick.transition_safe(), full.transition_safe());
    if (seed % 13 == 0) {
      const Sandbox sandbox;
      save_as_found(sandbox / "saved", fabric, mutant.routing, "{}");
      const SavedRouting loaded = load_routing_folder(sandbox / "saved");
      EXPECT_EQ(answers_of(check(loaded.fabric, loaded.routing)), answers_of(full));
    }
    const std::scoped_lock lock(noting);
    fit.at(kind).insert(full.fit_to_install() && full.reply_safe());
    safe_transition.at(kind).insert(full.transition_safe());
  });
  for (std::size_t kind = 0; kind < mutations.size(); ++kind)
    EXPECT_EQ(fit.at(kind).size() + safe_transition.at(kind).size(), 4U) << "mutation " << kind << " must go both ways";
}

}  // namespace
}  // namespace weft::test
