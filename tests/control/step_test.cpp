// Drives the plugin's logic against a model of OpenSM and its switches.

#include <gmock/gmock.h>

#include "control/model_subnet.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

TEST(Step, NoTablesThatTheSwitchesCouldHoldHaveALoopAndItAlwaysArrives) {
  constexpr std::array specs{"torus:5",   "mesh:3x2", "random:switches=6,degree=3",
                             "torus:3x3", "torus:6",  "fattree:k=4"};
  const std::size_t events = case_count("WEFT_EVENTS", 50'000);
  for (std::uint64_t seed = 0; seed < specs.size(); ++seed) {
    ModelSubnet model(fabric_of(specs.at(seed)), seed % 2 == 0 ? 4 : 1, seed + case_count("WEFT_FIRST_SEED", 0));
    // The tree costs ten times as much for each event.
    while (model.counts.events <= (seed + 1 == specs.size() ? events / 50 : events / 5) && !HasFailure()) model.run();
    ASSERT_FALSE(HasFailure()) << specs.at(seed) << ", event " << model.counts.events << '\n' << model.recent_log();
    const ModelSubnet::Counts& seen = model.counts;
    EXPECT_THAT(
        (std::array{seen.lost_sends, seen.later_stages, seen.handovers, seen.rests, seen.stages_in_doubt, seen.flaps}),
        testing::Each(testing::Gt(0U)))
        << specs.at(seed);
  }
}

TEST(Step, ANewMasterKeepsTheLanesUntilTheOldMulticastTreesAreGone) {
  const Fabric fabric = fabric_of("mesh:3x2");
  Routing held = routed(fabric, "updown").routing;
  const Channel& turn = fabric.channels[ChannelId{0}];
  held.lanes.set_turn(fabric, turn.from, 0, turn.from_port, SlToVl::all_on(1));
  control::Subnet subnet{.fabric = fabric, .read_lanes = [&](const Fabric&) { return control::LanesRead{held.lanes}; }};
  for (SwitchId at : fabric.switches.ids()) {
    std::vector<Port>& ports = subnet.tables[fabric.node(at).guid];
    ports.assign(fabric.owner.size() + 1, no_route);
    for (TargetId target : fabric.owner.ids()) ports.at(fabric.lid(target)) = held.tables.port(at, target);
  }
  control::State state;
  const control::Effects effects = control::step(state, 0, control::TablesWanted{std::move(subnet)});
  ASSERT_TRUE(effects.install);
  EXPECT_EQ(effects.install->routing().lanes.at_turn(turn.from, 0, turn.from_port)[0], 1);
}

TEST(Step, ACableThatIsInInitAtEachSweepIsDrained) {
  control::Flaps flaps;
  const Fabric fabric = fabric_of("torus:5");
  const ChannelId back = fabric.channels[ChannelId{0}].reverse;
  std::vector<std::size_t> unsteady;
  for (const double now : {0, 1, 2, 3, 70}) {
    unsteady.push_back(
        flaps.note(fabric, now < 70 ? std::vector{ChannelId{0}, back} : std::vector<ChannelId>{}, now, 60)
            .cables.size());
    flaps.bring_up([](control::End) { return true; });
  }
  EXPECT_THAT(unsteady, testing::ElementsAre(0, 0, 0, 1, 0));
}

}  // namespace
}  // namespace weft::test
