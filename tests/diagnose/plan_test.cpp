#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include <weft/diagnose.hpp>
#include "fabric/names.hpp"
#include "support/command.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

// As UFM has it: names in capitals and without their model, cables between switches from both ends, and no SHARP units.
std::string ufm_plan(const Cabling& cabling) {
  const auto end_of = [&](const Plug& plug) {
    const Node& node = cabling.nodes[plug.node];
    std::string name(own_name(node));
    std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
    return node.is_switch() ? fmt::format("{},Port {}", name, plug.port) : fmt::format("{},{}", name, node.name);
  };
  std::string text = "#StartDevice,StartPort,EndDevice,EndPort,LinkType\n";
  for (const Cable& cable : cabling.cables) {
    const auto& [near, far] = cable.ends;
    if (!is_aggregation_node(cabling.nodes[far.node])) text += fmt::format("{},{}, Data\n", end_of(far), end_of(near));
    if (cabling.nodes[far.node].is_switch()) text += fmt::format("{},{},Data\n", end_of(near), end_of(far));
  }
  return text;
}

// The switch ends of two cables are swapped, and a third is pulled.
void expect_three_wrong_cables(const Fabric& planned, std::uint64_t seed) {
  const Sandbox sandbox;
  Cabling cabling = cabling_of(planned);
  write_text(sandbox / "plan.ndt", ufm_plan(cabling));
  EXPECT_THAT(differences(load_plan(sandbox / "plan.ndt", planned), planned), testing::IsEmpty());
  Random(seed).shuffle(cabling.cables);
  std::ranges::stable_partition(
      cabling.cables, [&](const Cable& cable) { return !is_aggregation_node(cabling.nodes[cable.ends[1].node]); });
  std::map<std::pair<Guid, Port>, std::size_t> wrong;
  for (std::size_t i : {0U, 1U, 2U}) {
    for (const Plug& end : cabling.cables[i].ends) wrong[{cabling.nodes[end.node].guid, end.port}] = i;
  }
  std::swap(cabling.cables[1].ends[0], cabling.cables[2].ends[0]);
  cabling.cables.erase(cabling.cables.begin());
  const Fabric delivered = parse_fabric(net_text(build_fabric(std::move(cabling))));
  std::multiset<std::size_t> found;
  for (const Fault& fault : differences(load_plan(sandbox / "plan.ndt", delivered), delivered)) {
    const Spot& known = fault.near.guid != 0 ? fault.near : fault.far;
    found.insert(wrong.contains({known.guid, known.port}) ? wrong[{known.guid, known.port}] : SIZE_MAX);
  }
  EXPECT_THAT(found, testing::ElementsAre(0, 1, 2)) << seed;
}

TEST(Plans, OneInUfmsFormGivesExactlyTheWrongCables) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed)
    expect_three_wrong_cables(fabric_of("rails:servers=24,rails=4,k=16"), seed);
  const std::optional<std::string> selene = real_fabric("selene-compute.net");
  for (std::uint64_t seed = 1; selene && seed <= case_count("WEFT_CABLING_SEEDS", 2); ++seed)
    expect_three_wrong_cables(load_routable_fabric(*selene), seed);
}

// A leaf with a server of two adapters, under a director with two chips on a blade and one inside.
constexpr const char* with_a_director = R"(Switch 8 "leaf" # "MF0;ash-leaf:MQM8700/U1"
[1] "a"[1]
[2] "b"[1]
[5] "one"[20]
[6] "two"[20]
Switch 40 "one" # "MF0;ash-core:MCS8500/L16/U1"
[20] "leaf"[5]
[21] "inner"[1]
Switch 40 "two" # "MF0;ash-core:MCS8500/L16/U2"
[20] "leaf"[6]
[21] "inner"[2]
Switch 40 "inner" # "MF0;ash-core:MCS8500/S01/U1"
[1] "one"[21]
[2] "two"[21]
Ca 1 "a" # "sedge.lab mlx5_0"
[1] "leaf"[1]
Ca 1 "b" # "sedge.lab mlx5_1"
[1] "leaf"[2]
)";

std::string diff_with(const std::string& plan) {
  const Sandbox sandbox;
  write_text(sandbox / "plan", plan);
  write_text(sandbox / "f.net", with_a_director);
  const Outcome outcome = sandbox.run("weft diff plan f.net");
  return outcome.out + outcome.err;
}

TEST(Plans, AreReadAsSitesWriteThem) {
  const std::string uplinks = "ASH-LEAF,Port 5,ash-core,Blade 16_Port 1/20\nash-leaf,6.0,Ash-Core,Blade 16_Port 2/20\n";
  for (const char* servers : {"SEDGE,SEDGE mlx5_0,ash-leaf,1\nSEDGE,SEDGE mlx5_1,ash-leaf,P2\n",
                              "sedge,mlx5_0,ash-leaf,1\nsedge,mlx5_1,ash-leaf,2\n",
                              "sedge,IB Port 1,ash-leaf,1\n\"sedge\",\"2\",ash-leaf,2\nTotal,4,,\n"}) {
    for (const char* heading :
         {"#StartDevice,StartPort,EndDevice,EndPort\n", "Cabling\n,,,\n A-Node , A-Port ,Z-Node,Z-Port\n",
          "Device,Port,Device,Port\n", "Device 1,Port 1,Device 2,Port 2\n"})
      EXPECT_THAT(diff_with(heading + uplinks + servers), StartsWith("SAME CABLING")) << heading << servers;
  }
  EXPECT_THAT(diff_with("name,port,far_name,far_port\n" + uplinks),
              AllOf(StartsWith("SAME CABLING"), HasSubstr("lists no cable to a host")));
  EXPECT_THAT(diff_with("name,port,far_name,far_port\nash-leaf,top,sedge,1\n"), HasSubstr("plan:2: 'top' is no port"));
  EXPECT_THAT(diff_with("name,port,far_name,far_port\nash-leaf,1/1/1,sedge,1\n"), HasSubstr("the dump has none"));
}

TEST(Plans, TellTheRackAndHeight) {
  EXPECT_THAT(
      diff_with("Rack,U height,StartDevice,StartPort,EndDevice,EndPort,EndDeviceLocation,U height,Speed\n"
                "R1,U3,sedge,mlx5_0,ash-leaf,Port 1,R7,U41,200000\nR1,U3,sedge,mlx5_1,ash-leaf,Port 3,R7,U41,HDR\n"),
      AllOf(HasSubstr("1 moved"), HasSubstr(", R1 U3) port 1 -> "), HasSubstr(", R7 U41) port 3")));
}

}  // namespace
}  // namespace weft::test
