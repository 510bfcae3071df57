#include <gmock/gmock.h>

#include "rig/subnet_rig.hpp"
#include "support/command.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

TEST(Live, JudgesWhatTheSwitchesHoldAndChangesNothing) {
  // Only its lanes keep Weft's routing of this torus free of loops.
  for (const auto& [engine, is_safe] : {std::pair("weft-ecube", true), {"minhop", false}}) {
    const SimulatedFabric simulated(fabric_of("torus:5"));
    SubnetManager manager(simulated, engine);
    manager.wait_for("SUBNET UP");
    const std::string before = simulated.tool("dump_fts");
    const Outcome outcome = simulated.run_attached("weft check --live --json");
    EXPECT_EQ(json_at(outcome.out, "/deadlock_free"), is_safe ? "true" : "false") << outcome.err;
    EXPECT_EQ(number_at(outcome.out, "/vls"), is_safe ? 2 : 1);
    EXPECT_EQ(outcome.status, is_safe ? 0 : 1);
    EXPECT_EQ(simulated.tool("dump_fts"), before);
  }
}

}  // namespace
}  // namespace weft::test
