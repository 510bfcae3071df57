#include <fmt/format.h>
#include <gmock/gmock.h>

#include <weft/analysis.hpp>

#include "fabric/distances.hpp"
#include "support/command.hpp"
#include "support/fabrics.hpp"
#include "support/naive_check.hpp"

namespace weft::test {
namespace {

// Most ports of a group lead closer, as a subnet manager would choose them.
AdaptiveGroups random_groups(const Fabric& fabric, Random& random) {
  AdaptiveGroups groups = AdaptiveGroups::for_fabric(fabric);
  const std::uint32_t rarity = 1 + random.below(6);
  const std::uint32_t wildness = random.below(2) == 0 ? 3 : 0;
  for (TargetId target : fabric.owner.ids()) {
    const IdVector<SwitchId, Hops> hops = distances_from(fabric, {fabric.home(target)}).hops;
    for (SwitchId at : fabric.switches.ids()) {
      if (at == fabric.home(target) || random.below(rarity) != 0) continue;
      groups.numbers[groups.place(at, target)] = static_cast<std::uint16_t>(groups.ports[at].size());
      std::vector<Port>& group = groups.ports[at].emplace_back();
      for (ChannelId id : fabric.leaving(at)) {
        if (random.below(16) < (hops[fabric.heads[id]] < hops[at] ? 12 : wildness))
          group.push_back(fabric.exit_ports[id]);
      }
    }
  }
  if (random.below(4) == 0) groups.sls[SwitchId{}] = static_cast<std::uint16_t>(random.below(4));
  return groups;
}

TEST(AdaptiveGroups, TheCheckAgreesWithASearchOfAllChoices) {
  std::array<unsigned, 2> verdicts{};
  for (std::uint64_t seed = 1; seed <= 1000; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::array specs{"torus:3x3", "mesh:2x3", "torus:4", "tree:hosts=5,k=4", "random:switches=6,degree=3"};
    const Fabric fabric = seed % 8 == 0 ? odd_fabric(seed) : shuffled(specs.at(seed % specs.size()), seed);
    Routing routing = routed(fabric, seed % 5 == 0 && seed % 8 != 0 ? "ecube"
                                     : seed % 2 == 0                ? "updown"
                                                                    : "weave")
                          .routing;
    routing.groups = random_groups(fabric, random);
    const Verdict verdict = check(fabric, routing);
    expect_naive_search_agrees(fabric, routing, verdict);
    ++verdicts.at(verdict.deadlock_free() ? 1 : 0);
  }
  EXPECT_THAT(verdicts, testing::Each(testing::Ge(250))) << verdicts[1] << " are free of loops";
}

TEST(AdaptiveGroups, WeftsOwnKeepTheProof) {
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    const std::array specs{"fattree:k=4", "torus:4x3", "dragonfly:a=3,h=1,p=1", "random:switches=10,degree=4"};
    const Fabric fabric =
        seed % 5 == 0 ? odd_fabric(seed) : shuffled(specs.at(seed % specs.size()), seed, seed % 3 == 0 ? 0.1 : 0);
    const CheckedRouting checked = with_adaptive_groups(fabric, routed(fabric, "auto", 4, 1));
    EXPECT_TRUE(checked.verdict.fit_to_install()) << seed;
    EXPECT_NE(checked.verdict.multicast, MulticastVerdict::loop) << seed;
    expect_naive_search_agrees(fabric, checked.routing, checked.verdict);
  }
}

TEST(AdaptiveGroups, SpreadAFatTreesRoutesEvenlyAndOutliveTheFolder) {
  const Sandbox sandbox;
  const Outcome routed = sandbox.run("weft route fattree:k=4 --adaptive -o r --json");
  EXPECT_THAT(routed.err, testing::HasSubstr("stock OpenSM cannot install"));
  // A leaf's 2 hosts send to 14 others over 2 uplinks.
  EXPECT_EQ(number_at(routed.out, "/max_load"), 14);
  EXPECT_GT(number_at(routed.out, "/adaptive_entries"), 200);
  EXPECT_EQ(json_at(sandbox.run("weft check r --json").out, "/adaptive_entries"),
            json_at(routed.out, "/adaptive_entries"));
  EXPECT_EQ(sandbox.run("weft route fattree:k=4 -o s && weft update s r").status, 1);
}

}  // namespace
}  // namespace weft::test
