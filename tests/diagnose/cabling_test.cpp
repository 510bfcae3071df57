#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include <weft/diagnose.hpp>
#include <weft/report.hpp>
#include "diagnose/patterns.hpp"
#include "support/command.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using Marks = std::multiset<std::string>;

std::string mark(const char* what, Guid one, Guid other) {
  return fmt::format("{} {:x} {:x}", what, std::min(one, other), std::max(one, other));
}

Marks marks_of(const Faults& faults) {
  Marks marks;
  for (const Fault& fault : faults)
    marks.insert(mark(fault.kind == FaultKind::miscabled ? "moved" : to_string(fault.kind).data(), fault.near.guid,
                      fault.far.guid));
  return marks;
}

Faults faults_without_a_plan(const Fabric& fabric) {
  return cabling_faults(fabric, recognise(fabric), roles_of(fabric));
}

// Pulls 3 cables between switches, swaps the upper ends of 2 and slows 1. No two of them share a switch.
std::pair<Fabric, Marks> with_six_faults(const Fabric& fabric, std::uint64_t seed) {
  Cabling cabling = cabling_of(fabric);
  const Shape shape = recognise(fabric);
  Random random(seed);
  random.shuffle(cabling.cables);
  std::vector<Cable> chosen;
  std::set<NodeId> touched;
  std::erase_if(cabling.cables, [&](Cable cable) {
    const auto is_free = [&](const Plug& end) {
      const Node& node = cabling.nodes[end.node];
      // Selene's service switches follow no pattern.
      return node.is_switch() && !touched.contains(end.node) && node.name.find("MLG") == std::string::npos &&
             node.name.find("MSPINE") == std::string::npos;
    };
    if (chosen.size() == 6 || !std::ranges::all_of(cable.ends, is_free)) return false;
    std::ranges::sort(cable.ends, {}, [&](const Plug& end) { return shape.level[SwitchId{raw(end.node)}]; });
    touched.insert({cable.ends[0].node, cable.ends[1].node});
    chosen.push_back(cable);
    return true;
  });
  std::swap(chosen[3].ends[1], chosen[4].ends[1]);
  chosen[5].speed.width = 1;
  Marks marks;
  for (std::size_t i = 0; i < chosen.size(); ++i)
    marks.insert(mark(i < 3   ? "missing"
                      : i < 5 ? "moved"
                              : "slow",
                      cabling.nodes[chosen[i].ends[0].node].guid, cabling.nodes[chosen[i].ends[1].node].guid));
  cabling.cables.insert(cabling.cables.end(), chosen.begin() + 3, chosen.end());
  return {build_fabric(std::move(cabling)), marks};
}

void expect_six_faults_found(const Fabric& fabric, unsigned seeds) {
  const Marks known = marks_of(faults_without_a_plan(fabric));
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    const auto [damaged, planted] = with_six_faults(fabric, seed);
    EXPECT_EQ(marks_of(differences(fabric, damaged)), planted) << seed;
    Marks fresh;
    std::ranges::set_difference(marks_of(faults_without_a_plan(damaged)), known, std::inserter(fresh, fresh.end()));
    EXPECT_EQ(fresh, planted) << seed << '\n'
                              << to_text(document_of(Diagnosis{damaged, faults_without_a_plan(damaged)}))
                              << shape_summary(recognise(damaged));
  }
}

TEST(Cabling, SixFaultsAreFoundWithAPlanAndWithout) {
  for (const char* spec : {"fattree:k=16", "tree:hosts=700,k=16,taper=1", "rails:servers=60,rails=4,k=24"}) {
    SCOPED_TRACE(spec);
    EXPECT_THAT(faults_without_a_plan(racked(spec)), testing::IsEmpty());
    expect_six_faults_found(racked(spec), 10);
  }
}

TEST(Cabling, SixFaultsAreFoundOnSelene) {
  const std::optional<std::string> path = real_fabric("selene-compute.net");
  if (!path) GTEST_SKIP();
  expect_six_faults_found(load_routable_fabric(*path), case_count("WEFT_CABLING_SEEDS", 5));
}

TEST(Cabling, SwappedRailsAndAWholeSlowLevelAreFound) {
  Cabling cabling = generate("rails:servers=32,rails=4,k=16");
  const auto cable_of = [&](const char* host) {
    return std::ranges::find(cabling.cables, host,
                             [&](const Cable& cable) { return cabling.nodes[cable.ends[1].node].name; });
  };
  std::swap(cable_of("node0003 mlx5_0")->ends[0], cable_of("node0003 mlx5_2")->ends[0]);
  const Faults swapped = faults_without_a_plan(build_fabric(cabling));
  ASSERT_EQ(swapped.size(), 2U);
  EXPECT_EQ(swapped[0].near.name + ' ' + swapped[0].far.name + ' ' + swapped[0].expected.name,
            "node0003 mlx5_0 unit0-rail2 unit0-rail0");
  cabling = generate("fattree:k=4");
  for (Cable& cable : cabling.cables)
    cable.speed.width = cabling.nodes[cable.ends[1].node].name.starts_with("core") ? 2 : 4;
  EXPECT_EQ(faults_without_a_plan(build_fabric(cabling)).size(), 16U);
}

TEST(Cabling, RenumberedAdaptersAreNotMiscabled) {
  for (const bool has_labels : {false, true}) {
    Cabling cabling = generate("rails:servers=16,rails=4,k=16");
    for (Node& node : cabling.nodes) {
      if (node.is_switch()) continue;
      const int rail = node.name.back() - '0';
      if (has_labels) node.set_label(1, fmt::format("B{}D0F0/0/0/1", 48 * rail));
      if (node.name.starts_with("node0003"))
        node.name = fmt::format("NODE0003 mlx5_{}", has_labels ? 3 - rail : 9 - rail);
    }
    EXPECT_THAT(faults_without_a_plan(build_fabric(cabling)), testing::IsEmpty()) << has_labels;
  }
}

TEST(Cabling, AMissingLeafIsNamedAndItsServersAreStillScheduled) {
  const Sandbox sandbox;
  Cabling cabling = generate("rails:servers=29,rails=4,k=16");
  IdVector<NodeId, bool> dead;
  for (const Node& node : cabling.nodes) dead.add(node.name == "unit0-rail2");
  remove_nodes(cabling, dead);
  write_text(sandbox / "f.net", net_text(build_fabric(cabling)));
  for (const char* command : {"weft info f.net", "weft health f.net"})
    EXPECT_THAT(
        sandbox.output(command),
        testing::HasSubstr("a leaf is missing, so 8 servers have 3 of 4 rails, without mlx5_2: node[0000-0007]"));
  EXPECT_THAT(
      sandbox.output("weft info f.net --export slurm-block"),
      testing::AllOf(testing::HasSubstr("Nodes=node[0000-0007]\n"), testing::HasSubstr("BlockSizes=8,16,32\n")));
}

TEST(Cabling, ASpineThatCarriesNoRouteIsNamed) {
  const Sandbox sandbox;
  sandbox.output("weft route fattree:k=4 --drain core1 -o r; mkdir d; cp r/fabric.net r/lfts.dump d");
  EXPECT_THAT(sandbox.output("weft check d"), testing::HasSubstr("1 switch carries no route between hosts: \"core1\""));
  EXPECT_THAT(sandbox.output("weft health d"), testing::ContainsRegex("idle +\"core1\""));
}

TEST(Cabling, ReplacedHardwareIsToldFromMovedCables) {
  const Fabric before = racked("fattree:k=4");
  Cabling cabling = cabling_of(before);
  for (Node* node : {cabling.nodes.data(), &cabling.nodes.back()})
    std::tie(node->guid, node->name) = std::pair(node->guid + (1ULL << 50U), "new");
  EXPECT_THAT(differences(before, build_fabric(cabling)),
              testing::ElementsAre(testing::Field(&Fault::kind, FaultKind::replaced),
                                   testing::Field(&Fault::kind, FaultKind::replaced)));
}

TEST(Cabling, ADeliveryIsAcceptedOnlyAsPlanned) {
  const Sandbox sandbox;
  const auto status = [&](const std::string& delivered, const std::string& plan) {
    return sandbox.run(fmt::format("weft gen {} >d.net; weft diff {} d.net --strict", delivered, plan)).status;
  };
  EXPECT_EQ(status("tree:hosts=96,k=12,taper=2 --shuffle", "tree:hosts=96,k=12,taper=2"), 0);
  EXPECT_EQ(status("tree:hosts=96,k=12,taper=2 --shuffle --fail-links 1", "tree:hosts=96,k=12,taper=2"), 1);
  EXPECT_EQ(status("tree:hosts=96,k=12,taper=2 --shuffle", "tree:hosts=96,k=12,taper=2,speed=4xHDR"), 1);
  EXPECT_EQ(status("torus:8x3 --shuffle", "torus:6x4"), 1);
  // A spreadsheet's plan has only names and ports.
  sandbox.output(
      "weft info fattree:k=4 --export cables | cut -d, -f1-4 | sed 's/ HCA-1//; s/,/;/g; s/$/\\r/' >plan.csv");
  EXPECT_EQ(status("fattree:k=4", "plan.csv"), 0);
  EXPECT_EQ(status("fattree:k=4 --fail-links 1", "plan.csv"), 1);
}

TEST(Cabling, InfoShowsOversubscriptionAndFreePorts) {
  const std::string json = Sandbox().run("weft info tree:hosts=90,k=12,taper=2 --json").out;
  EXPECT_EQ(number_at(json, "/oversubscription/0/usual"), 2);
  EXPECT_EQ(json_at(json, "/free_ports_by_level"), "[6,0]");
}

}  // namespace
}  // namespace weft::test
