#include <gmock/gmock.h>

#include <weft/formats.hpp>

#include "rig/process.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

TEST(Proven, CodeThatSavesOrInstallsAnUnprovenRoutingDoesNotCompile) {
  const Sandbox sandbox;
  // Each line is wrong if WAY is a routing, and right if it is a proof.
  write_text(sandbox / "misuse.cpp", R"(#include <weft/control.hpp>
    using namespace weft; void use(const Fabric& fabric, const Routing& routing, control::Effects& effects) {
      save_routing_folder("folder", WAY, "{}");
      effects.install = WAY;
      Update{}.stages.push_back(WAY);
      const Proven<Routing> made(WAY);
    })");
  const std::string compile = WEFT_CXX " -std=c++20 -fsyntax-only -I'" WEFT_SOURCE_DIR "/include' misuse.cpp -DWAY=";
  EXPECT_EQ(sandbox.run(compile + "'prove(fabric, routing)'").err, "");
  const std::string errors = sandbox.run(compile + "routing 2>&1 | grep -E '^misuse.cpp:.*(error|in expansion)'").out;
  for (const char* line : {":3:", ":4:", ":5:", ":6:"}) EXPECT_THAT(errors, testing::HasSubstr(line));
  static_assert(!std::is_constructible_v<Proven<Routing>, std::shared_ptr<const Fabric>, Routing>);
  static_assert(!std::is_constructible_v<Proven<Routing>, Proven<Stage>> &&
                !std::is_default_constructible_v<Proven<Routing>>);
}

TEST(Proven, IsRefusedForALoopOrALossAndThatIsSavedOnlyAsEvidence) {
  const Fabric ring = fabric_of("torus:7");
  Routing holed = routed(ring).routing;
  EXPECT_EQ(error_of<Unproven>([&] { prove(ring, holed); }), "no error");
  holed.tables.set(SwitchId{3}, TargetId{0}, no_route);
  const Sandbox sandbox;
  for (const Routing& routing : {holed, shortest_routing(ring)}) {
    EXPECT_THAT(error_of<Unproven>([&] { prove(ring, routing); }), testing::HasSubstr("not proven safe"));
    save_as_found(sandbox / "found", ring, routing, "{}");
    EXPECT_TRUE(load_routing(sandbox / "found").routing.provenance.is_imported);
  }
}

}  // namespace
}  // namespace weft::test
