#include <gmock/gmock.h>

#include <weft/demand.hpp>
#include <weft/topology.hpp>

#include <weft/analysis.hpp>
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using testing::ElementsAre;

Fabric described(const std::vector<std::string>& descriptions) {
  Cabling cabling = generate("mesh:" + std::to_string(descriptions.size()));
  auto next = descriptions.begin();
  for (Node& node : cabling.nodes) {
    if (!node.is_switch()) node.name = *next++;
  }
  return build_fabric(cabling);
}

std::vector<std::string> names_in(const Fabric& fabric, const Servers& servers) {
  std::vector<std::string> names;
  for (const std::vector<EndpointId>& server : servers) {
    for (EndpointId port : server) names.push_back(fabric.nodes[fabric.endpoints[port].node].name);
  }
  return names;
}

Fabric small_site() {
  return described({"gpu10 mlx5_10", "gpu10 mlx5_2", "gpu9.lab mlx5_10", "gpu9.lab mlx5_2", "gpu11 mlx5_2",
                    "oss01 mlx5_0", "oss01 mlx5_1", "Login1 HCA-1"});
}

TEST(Roles, FollowFromTheDescriptions) {
  const Fabric fabric = small_site();
  const Roles roles = roles_of(fabric);
  EXPECT_THAT(names_in(fabric, roles.compute),
              ElementsAre("gpu9.lab mlx5_2", "gpu9.lab mlx5_10", "gpu10 mlx5_2", "gpu10 mlx5_10"));
  EXPECT_EQ(roles.storage.size(), 2U);
  EXPECT_THAT(names_in(fabric, {roles.management, roles.other}), ElementsAre("Login1 HCA-1", "gpu11 mlx5_2"));
}

TEST(Roles, YieldToWhatTheSiteStates) {
  const Fabric fabric = small_site();
  const auto compute = [&](const ServerRules& rules) { return names_in(fabric, roles_of(fabric, rules).compute); };
  const auto guid = [&](unsigned host) { return fabric.endpoints[EndpointId{host}].address.port_guid; };
  EXPECT_THAT(compute({"_2$"}), ElementsAre("gpu9.lab mlx5_2", "gpu10 mlx5_2", "gpu11 mlx5_2"));
  EXPECT_THAT(compute({"_2$", {"gpu11", "gone", "gpu9"}}), ElementsAre("gpu11 mlx5_2", "gpu9.lab mlx5_2"));
  EXPECT_THAT(compute({.compute_guids = {guid(5), guid(4)}, .order_guids = {guid(5)}}),
              ElementsAre("oss01 mlx5_0", "gpu11 mlx5_2"));
  EXPECT_THAT(error_of([&] { compute({"("}); }), testing::HasSubstr("not a regular expression"));
  EXPECT_THAT(error_of([&] { compute({"tpu"}); }), testing::HasSubstr("no host's description matches"));
}

TEST(Roles, NamesThatTellNothingGiveTheOrderOfTheCabling) {
  Cabling cabling = cabling_of(shuffled("fattree:k=8"));
  for (Node& node : cabling.nodes) node.name = "MT4123 ConnectX6 Mellanox Technologies";
  const Fabric fabric = build_fabric(cabling);
  const Roles roles = roles_of(fabric);
  EXPECT_FALSE(roles.named);
  EXPECT_THAT(job_speeds(fabric, routed(fabric).routing.tables, roles.compute).value().speed, testing::Each(1.0));
}

}  // namespace
}  // namespace weft::test
