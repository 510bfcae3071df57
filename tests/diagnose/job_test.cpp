#include <gmock/gmock.h>

#include <weft/jobs.hpp>

#include "routing/collectives.hpp"
#include "support/command.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

TEST(JobAdvice, LeadsWithTheSlowestFlowAndItsCause) {
  const Sandbox sandbox;
  const auto said = [&](const std::string& edit, const std::string& flags = "") {
    sandbox.output("rm -rf r; weft gen rails:servers=16,rails=2,k=8 | weft info - --export cables | " + edit +
                   " >f.csv; weft route f.csv -o r");
    return first_line(sandbox.output("weft job r --hosts 'node[0000-0007]' " + flags));
  };
  EXPECT_EQ(said("cat"), "The job runs at 100% of link speed");
  EXPECT_THAT(said("sed '/node0003 mlx5_1/s/4x/1x/'"),
              AllOf(HasSubstr("25%"), HasSubstr("node0003 mlx5_1"), HasSubstr("runs at only 1x")));
  EXPECT_THAT(said("sed '/node0003 mlx5_0/d'"), AllOf(HasSubstr("50%"), HasSubstr("node0003 lacks an adapter")));
  const std::string json =
      sandbox.output("weft job r --hosts 'node[0000-0007]' --spare 'node[0012-0015]' --hostfile h --json");
  EXPECT_EQ(json_at(json, "/job/cause"), "\"missing_adapter\"");
  EXPECT_THAT(json, HasSubstr("\"swap\""));
  EXPECT_THAT(read_file(sandbox / "h"), testing::Not(HasSubstr("node0003")));
  EXPECT_THAT(sandbox.output("weft job r --hosts $(paste -sd, h)"), testing::StartsWith("The job runs at 100%"));
  sandbox.output("weft job r --hosts 'node[0000-0015]' --pick 6 --hostfile h");
  EXPECT_THAT(read_file(sandbox / "h"), testing::Not(HasSubstr("node0003")));
  EXPECT_EQ(occurrences(read_file(sandbox / "h"), "\n"), 6U);
}

TEST(JobAdvice, NamesTheJobsThatShareALinkAndOneFileServesEveryCommand) {
  const Sandbox sandbox;
  sandbox.output(
      "weft route mesh:2,p=4 -o r; printf 'node[0000,0004]\\nnode[0001,0005] butterfly\\nnode[0002-0003] "
      "double-tree\\n' >jobs");
  EXPECT_THAT(
      first_line(sandbox.output("weft job r --hosts 'node[0000,0004]' --jobs jobs")),
      AllOf(HasSubstr("50%"), HasSubstr("node0000 HCA-1 to node0004 HCA-1"), HasSubstr("the job on node[0001,0005]")));
  const std::string all = sandbox.output("weft job r --jobs jobs --json");
  EXPECT_EQ(
      std::tuple(number_at(all, "/jobs/0/alone"), number_at(all, "/jobs/0/speed"), number_at(all, "/jobs/2/speed")),
      std::tuple(1, 0.5, 1));
  EXPECT_EQ(sandbox.run("weft route r --jobs jobs && weft sim r --traffic jobs:jobs").err, "");
  for (const std::string& name : collective_names())
    EXPECT_EQ(sandbox.run("weft check r --hosts 'node[0000-0006]' --pattern " + name).status, 0) << name;
}

TEST(JobAdvice, EachRankOfADoubleTreeIsInnerInOneTreeAtMost) {
  for (std::size_t ranks = 2; ranks < 70; ++ranks) {
    std::size_t children = 0;
    for (std::size_t rank = 0; rank < ranks; ++rank) {
      const std::array places{place_in_double_tree(rank, ranks, 0), place_in_double_tree(rank, ranks, 1)};
      children += places[0].children.size() + places[1].children.size();
      EXPECT_LE(places[0].children.size() + places[1].children.size() + (places[0].parent ? 1 : 0) +
                    (places[1].parent ? 1 : 0),
                4U)
          << ranks << ' ' << rank;
    }
    EXPECT_EQ(children, 2 * (ranks - 1)) << ranks;
  }
}

TEST(JobAdvice, SpeedsFollowAdaptiveGroups) {
  const Fabric fabric = fabric_of("fattree:k=8");
  const CheckedRouting fixed = routed(fabric);
  const PlacedJob job = place_job(fabric, {"node[0000-0003,0016,0032,0048,0064]", "*", Collective::all_to_all});
  EXPECT_LT(job_load(fabric, fixed.routing, job).speed, 0.6);
  EXPECT_GT(job_load(fabric, with_adaptive_groups(fabric, fixed).routing, job).speed, 0.9);
}

TEST(JobAdvice, JobsThatAreOrderedOneByOneRunFaster) {
  const Fabric fabric = racked("fattree:k=12");
  const Routing routing = routed(fabric).routing;
  Random random(1);
  std::vector<PlacedJob> named;
  std::vector<PlacedJob> ordered;
  for (const Servers& servers : scattered_jobs(roles_of(fabric).compute, roles_of(fabric).compute.size() / 2, random)) {
    const PlacedJob job = best_order(fabric, routing, named.emplace_back(PlacedJob{"", servers}), ordered);
    EXPECT_TRUE(std::ranges::is_permutation(job.servers, servers));
    ordered.push_back(job);
    for (const Collective pattern : {Collective::ring, Collective::butterfly}) {
      const PlacedJob given{"", servers, pattern};
      EXPECT_GE(job_load(fabric, routing, best_order(fabric, routing, given, {})).speed,
                job_load(fabric, routing, given).speed);
    }
  }
  const auto mean_speed = [&](std::vector<PlacedJob> jobs) {
    double total = 0;
    for (PlacedJob& job : jobs) {
      std::swap(job, jobs.front());
      total += job_load(fabric, routing, jobs.front(), std::span(jobs).subspan(1)).speed;
    }
    return total / static_cast<double>(jobs.size());
  };
  EXPECT_GT(mean_speed(ordered), 1.2 * mean_speed(named));
}

}  // namespace
}  // namespace weft::test
