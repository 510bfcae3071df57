#include <gtest/gtest.h>

#include <weft/formats.hpp>
#include <weft/verify.hpp>

#include "support/command.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

// Returns deadlock_free and deadlock_free_all_lids.
std::pair<bool, bool> compare_with_ibdmchk(const Fabric& fabric, const Routing& routing) {
  const Sandbox sandbox;
  save_as_found(sandbox / "out", fabric, routing, "{}", Storage::text_with_exports);
  const Verdict verdict = check(fabric, routing);
  EXPECT_EQ(verdict.deadlock_free(), ibdmchk_finds_no_loop(sandbox, "out")) << routing.engine;
  // ibdmchk puts a switch's own packets on VL = SL whatever its tables say, so it can judge them only where that is
  // true.
  const Channel& first = fabric.channels[ChannelId{}];
  if (routing.lanes.at_turn(first.from, 0, first.from_port)[routing.sls.highest()] == routing.sls.highest()) {
    EXPECT_EQ(verdict.deadlock_free_all_lids(), ibdmchk_finds_no_loop(sandbox, "out", "-a")) << routing.engine;
  }
  return {verdict.deadlock_free(), verdict.deadlock_free_all_lids()};
}

TEST(Ibdmchk, AgreesOnRoutingsWithAndWithoutLoops) {
  std::set<std::pair<bool, bool>> outcomes;
  using Engines = std::vector<std::string>;
  for (auto [spec, fitting] : {std::pair("torus:5x5", Engines{"ecube"}),
                               {"fattree:k=4", {}},
                               {"dragonfly:a=4,h=2,p=2", {"dla", "d3r", "d3r3"}},
                               {"mesh:5", {"ecube"}},
                               {"random:switches=16,degree=3,p=2", {}}}) {
    SCOPED_TRACE(spec);
    const Fabric fabric = shuffled(spec);
    fitting.insert(fitting.end(), {"weave", "updown", "flexible", "minhop"});
    for (const std::string& engine : fitting)
      outcomes.insert(compare_with_ibdmchk(fabric, routed(fabric, engine).routing));
  }
  EXPECT_EQ(outcomes, (std::set<std::pair<bool, bool>>{{false, false}, {true, false}, {true, true}}));
}

}  // namespace
}  // namespace weft::test
