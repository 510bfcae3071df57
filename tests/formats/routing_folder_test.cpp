#include <gmock/gmock.h>

#include <weft/formats.hpp>
#include <weft/verify.hpp>

#include "rig/process.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;

TEST(RoutingFolder, HoldsEveryEnginesRoutingWhole) {
  const Sandbox sandbox;
  using Engines = std::vector<std::string>;
  for (auto [fabric, fitting] : {std::pair(shuffled("torus:5x6,lmc=1"), Engines{"ecube"}),
                                 {shuffled("dragonfly:a=3,h=1,p=2"), {"dla", "d3r", "d3r3"}},
                                 {odd_fabric(5), {}}}) {
    fitting.insert(fitting.end(), {"auto", "weave", "updown", "flexible", "minhop"});
    for (const std::string& engine : fitting) {
      const CheckedRouting checked = routed(fabric, engine);
      save_as_found(sandbox / "out", fabric, checked.routing, "{}");
      const SavedRouting loaded = load_routing_folder(sandbox / "out");
      EXPECT_EQ(net_text(loaded.fabric), net_text(fabric));
      EXPECT_TRUE(loaded.routing.tables == checked.routing.tables && loaded.routing.sls == checked.routing.sls)
          << engine;
      const Verdict verdict = check(loaded.fabric, loaded.routing);
      EXPECT_EQ(std::pair(verdict.vls, verdict.passes()), std::pair(checked.verdict.vls, checked.verdict.passes()))
          << engine;
    }
  }
}

TEST(RoutingFolder, ACutFileIsAnErrorAndNotAVerdict) {
  const Sandbox sandbox;
  const Fabric fabric = fabric_of("torus:5x5");
  for (const char* name : {"fabric.net", "lfts.dump", "sl2vl.dump", "path-sl.dump", "manifest.json"}) {
    std::filesystem::remove_all(sandbox / "out");
    save_as_found(sandbox / "out", fabric, routed(fabric).routing, "{}");
    const std::string text = read_file(sandbox / "out" / name);
    write_text(sandbox / "out" / name, text.substr(0, text.size() / 2));
    EXPECT_THAT(error_of([&] { load_routing_folder(sandbox / "out"); }), HasSubstr(std::string(name) + ":"));
  }
}

TEST(RoutingFolder, ALaterFormatIsRefusedByName) {
  const Sandbox sandbox;
  write_text(sandbox / "manifest.json", R"({"format": "weft-routing", "format_version": 2})");
  EXPECT_THAT(error_of([&] { load_routing_folder(sandbox.path()); }), HasSubstr("format version 2"));
}

}  // namespace
}  // namespace weft::test
