// What the commands do, through the public headers alone.

#include <gmock/gmock.h>

#include <weft/report.hpp>

#include "rig/process.hpp"

namespace weft::test {
namespace {

TEST(Api, GivesTheJsonOfEachCommand) {
  const Sandbox sandbox;
  sandbox.output("weft route torus:5x4 -o old; weft whatif old --fail s0-0:2 -o new");
  const auto expect_same = [&](const std::string& command, const Document& document) {
    EXPECT_EQ(sandbox.run("weft " + command + " --json").out, to_json(document)) << command;
  };
  const SavedRouting old = load_routing(sandbox / "old");
  const Fabric damaged = fabric_without(old.fabric, switch_ports_named(old.fabric, "s0-0:2"));
  const Next repair = next(Held{old.fabric, old.routing}, damaged);
  const SavedRouting repaired{damaged, repair.goal.routing};
  EXPECT_TRUE(repair.plan->verdict.hitless() &&
              repaired.routing.tables == load_routing(sandbox / "new").routing.tables);
  expect_same("route new --from old", document_of(assess(damaged, repair.goal)));
  expect_same("update old new", document_of(plan_cutover(old, repaired)));
  expect_same("diff old new", document_of(diff_routings(old, repaired)));
  expect_same("whatif old --each-switch", document_of(try_failures(old, {.each_switch = true})));
  expect_same("info old", document_of(survey(old.fabric)));
  expect_same("path old s0-0 s2-2", document_of(old.fabric, paths_between(old.fabric, old.routing, "s0-0", "s2-2")));
  expect_same("health old", document_of(diagnose_health({.source = sandbox / "old"})));
}

TEST(Api, EveryFormOfADocumentHasItsHeadlineAndWarnings) {
  const Fabric fabric = load_routable_fabric("torus:5x5");
  SavedRouting old{fabric, route_and_check(fabric, {"ecube"}).routing};
  old.fabric.warnings.emplace_back("a doubt about the dump");
  const auto expect_whole = [](const Document& document) {
    for (const std::string& form : {to_text(document), to_json(document), to_html(document)})
      EXPECT_THAT(form, AllOf(testing::HasSubstr(document.headline.substr(0, 20)),
                              testing::HasSubstr("a doubt about the dump")));
  };
  expect_whole(document_of(assess_saved(old)));
  expect_whole(document_of(plan_cutover(old, old)));
  expect_whole(document_of(diff_routings(old, old)));
  expect_whole(document_of(diff_fabrics(old.fabric, fabric)));
  expect_whole(document_of(try_failures(old, {{"s0-0:2"}})));
  expect_whole(document_of(compare_engines(old.fabric, {}, {"updown"}, {}, {})));
  expect_whole(document_of(survey(old.fabric)));
  expect_whole(document_of(old.fabric, crossings(old.fabric, old.routing, {SwitchId{}, 2})));
}

}  // namespace
}  // namespace weft::test
