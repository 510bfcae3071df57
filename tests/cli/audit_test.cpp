#include <fmt/format.h>
#include <gmock/gmock.h>

#include <weft/formats.hpp>

#include "rig/subnet_rig.hpp"
#include "support/command.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string figures(const Outcome& outcome) {
  if (outcome.out.empty()) return outcome.err;
  std::string text;
  for (const char* key :
       {"/switches", "/hosts", "/links", "/lids", "/lost_pairs", "/deadlock_free", "/max_load", "/stretch"})
    text += json_at(outcome.out, key) + ' ';
  return text;
}

TEST(Audit, EveryToolsOutputGivesTheSameVerdict) {
  const SimulatedFabric simulated(shuffled("torus:5x3,p=2,ports=8"));
  SubnetManager manager(simulated, "minhop", "log_flags 0x43\nlmc 1\nevent_plugin_options audit save=saved");
  manager.wait_until_up();
  const Sandbox& sandbox = simulated.sandbox();
  const std::string expected = figures(sandbox.run("weft check sm/saved --json"));
  EXPECT_THAT(expected, testing::StartsWith("15 30 60 75 0 false"));
  write_text(sandbox / "fts", simulated.tool("dump_fts"));
  for (const char* tool : {"ibnetdiscover", "ibnetdiscover -p", "ibnetdiscover -g", "iblinkinfo", "iblinkinfo -l",
                           "iblinkinfo --switches-only", "cat sm/opensm-subnet.lst"}) {
    const std::string text = simulated.tool(tool);
    write_text(sandbox / "fabric", text);
    EXPECT_EQ(figures(sandbox.run("weft check fabric --lfts fts --json")), expected) << tool;
    EXPECT_THAT(sandbox.run("weft info - <fabric").out, HasSubstr("60 at 4xEDR")) << tool;
    const Outcome pasted = sandbox.run(
        R"({ printf '\xef\xbb\xbfLast login: today\n[root@sm ~]# dump\n'; cat fabric; printf '[root@sm ~]# '; } | sed 's/$/\r/' | weft check - --lfts fts --json)");
    EXPECT_EQ(figures(pasted), expected) << tool;
    EXPECT_THAT(pasted.err, HasSubstr("skipped 3 lines")) << tool;
    for (std::size_t eighths = 1; eighths < 8; ++eighths) {
      write_text(sandbox / "cut", text.substr(0, text.size() * eighths / 8));
      EXPECT_EQ(sandbox.run("weft info cut").status, 2) << tool << eighths;
    }
  }
  write_text(sandbox / "bare", simulated.tool("dump_fts -n"));
  sandbox.output("mkdir each");
  for (const Node& node : simulated.discover().nodes) {
    if (node.is_switch())
      write_text(sandbox / fmt::format("each/{}", node.port0.lid),
                 simulated.tool(fmt::format("ibroute {}", node.port0.lid)));
  }
  EXPECT_EQ(figures(sandbox.run("weft check sm --json")), expected);
  for (const std::string tables : {"bare", "each", "sm/opensm.fdbs", "sm/opensm-lfts.dump"}) {
    EXPECT_EQ(figures(sandbox.run("weft check fabric --json --lfts " + tables)), expected) << tables;
    if (tables != "each")
      EXPECT_THAT(sandbox.run("head -n -9 " + tables + " >cut; weft check fabric --lfts cut").err,
                  HasSubstr("truncated"))
          << tables;
  }
  EXPECT_THAT(sandbox.run("sed 7d fts >gap; weft check fabric --lfts gap").err, HasSubstr("the dump is damaged"));
  EXPECT_THAT(sandbox.run("weft gen torus:5x3,p=2,ports=8 | weft check - --lfts fts").err, HasSubstr("another day"));
}

TEST(Audit, AgreesWithIbdmchkOnOpenSmsEngines) {
  for (const std::string engine : {"minhop", "updn", "lash", "dfsssp", "nue", "torus-2QoS"}) {
    const SimulatedFabric simulated(fabric_of("torus:5x5"));
    const Sandbox& sandbox = simulated.sandbox();
    write_text(sandbox / "root", "0x0200000001000000\n");
    write_text(
        sandbox / "seed",
        "torus 5 5 1\nxp_link 0x200000001000000 0x200000001000001\nyp_link 0x200000001000000 0x200000001000005\n");
    SubnetManager manager(simulated, engine,
                          "log_flags 0x43\nroot_guid_file ../root\ntorus_config ../seed\nnue_max_num_vls "
                          "4\nevent_plugin_options audit save=saved");
    manager.wait_until_up();
    sandbox.output(
        "weft check sm/saved -o export --export ibdm || [ $? = 1 ]; mkdir own; cd own; cp ../sm/opensm-subnet.lst "
        "subnet.lst; cp "
        "../sm/opensm.fdbs fdbs; "
        "cp ../sm/opensm-sl2vl.dump sl2vl.dump; cp ../export/paths.psl .; touch mcfdbs");
    const std::string verdict = sandbox.run("weft check own --json").out;
    EXPECT_EQ(json_at(verdict, "/deadlock_free") == "true", ibdmchk_finds_no_loop(sandbox, "own")) << engine;
    EXPECT_EQ(json_at(verdict, "/deadlock_free") == "true", engine != "minhop") << engine;
    if (engine == "lash")
      EXPECT_THAT(sandbox.run("weft check sm").out,
                  AllOf(HasSubstr("UNSAFE"), HasSubstr("the loop below may not be real")));
    EXPECT_THAT(sandbox.run("sed -i '$d' own/paths.psl; sed -i '100,$d' own/paths.psl; weft check own").err,
                HasSubstr("there is no SL from"));
  }
}

TEST(Audit, RealDumpsGiveTheirKnownFindings) {
  if (!real_fabric("")) GTEST_SKIP() << "WEFT_REAL_FABRICS is unset";
  const Sandbox sandbox;
  const auto run = [&](const std::string& command) {
    return sandbox.run(fmt::format("cd '{}'; weft {} --json", real_fabric("").value_or(""), command));
  };
  for (const auto& [file, counts] : {std::pair("selene-compute.net", "666 3675 666 12852"),
                                     {"dgx-ndr.net", "40 542 40 1114"},
                                     {"two-spine.net", "8 145 0 192"},
                                     {"lab-loopback.net", "2 12 1 16"},
                                     {"avakas.ports", "25 281 0 569"},
                                     {"plafrim2.ports", "7 96 0 155"},
                                     {"one-switch.ports", "1 23 0 23"},
                                     {"ibutils-lab.lst", "62 3 0 172"}}) {
    const std::string info = run(std::string("info ") + file).out;
    EXPECT_EQ(fmt::format("{} {} {} {}", json_at(info, "/switches"), json_at(info, "/hosts"),
                          json_at(info, "/aggregation_nodes"), json_at(info, "/links")),
              counts)
        << file;
  }
  const Outcome avakas = run("check avakas.ports --lfts avakas.lfts");
  EXPECT_EQ(avakas.status, 0);
  EXPECT_EQ(json_at(avakas.out, "/host_pairs"), "78680");
  const Outcome damaged = run("check plafrim2.ports --lfts plafrim2.lfts");
  EXPECT_EQ(damaged.status, 2);
  EXPECT_THAT(damaged.err, AllOf(HasSubstr("the dump is damaged"), HasSubstr("LID 60")));
  const std::string lab = run("check ibutils-lab.lst --lfts ibutils-lab.fdbs").out;
  EXPECT_EQ(json_at(lab, "/deadlock_free") + json_at(lab, "/deadlock_free_all_lids"), "truefalse");
}

TEST(Audit, ASubnetListMayCallItsSwitchesAdapters) {
  const Outcome outcome =
      Sandbox().run("weft route mesh:3 -o out --export ibdm >log; sed 's/{ SW/{ CA/g' out/subnet.lst | weft info -");
  EXPECT_THAT(outcome.out, HasSubstr("3 switches, 3 hosts, 5 links"));
}

TEST(Audit, DiffAndCompareShowWhatACutoverChanges) {
  const Sandbox sandbox;
  sandbox.output("weft route torus:5x5 --engine updown -o old; weft route torus:5x5 --engine ecube -o new");
  const std::string diff = sandbox.run("weft diff old new --json").out;
  EXPECT_GT(number_at(diff, "/entries_changed"), 100);
  EXPECT_EQ(json_at(diff, "/sl_changes") + json_at(diff, "/transition_safe"), "264false");
  EXPECT_THAT(sandbox.run("weft diff new new").out, HasSubstr("0 of 1,250 entries change"));
  const std::string rows = sandbox.run("weft compare torus:5x5 --with old --engines auto --json").out;
  EXPECT_GT(number_at(rows, "/rows/0/max_load"), number_at(rows, "/rows/1/max_load"));
}

TEST(Audit, AJobsFlowsShareLinks) {
  const Sandbox sandbox;
  // Two servers on one switch and two on the other, each with two adapters, and a single cable between the switches.
  sandbox.output(
      R"(weft gen mesh:2,p=4 | sed -E 's/node000([0246]) HCA-1/gpu\1 mlx5_0/; s/node0001 HCA-1/gpu0 mlx5_1/; s/node0003 HCA-1/gpu2 mlx5_1/; s/node0005 HCA-1/gpu4 mlx5_1/; s/node0007 HCA-1/gpu6 mlx5_1/' | weft route - -o out)");
  const auto job = [&](const std::string& flags, const char* key) {
    return number_at(sandbox.run("weft check out --json --hosts 'gpu[0,2,4,6]' " + flags).out, key);
  };
  EXPECT_EQ(job("--cross-rails", "/job/slowest_flow"), 1);
  EXPECT_EQ(job("", "/job/bandwidth"), 0.75);
  EXPECT_EQ(job("--pattern rail-rings", "/job/shared_links/1/flows"), 2);
  EXPECT_EQ(job("--pattern rail-rings --adapters '*_1'", "/job/gbps"), 100);
  EXPECT_EQ(job("--pattern shift --cross-rails", "/job/slowest_flow"), 0.25);
  EXPECT_DOUBLE_EQ(job("--pattern all-to-all --cross-rails", "/job/slowest_flow"), 7.0 / 16);
  EXPECT_THAT(sandbox.run("weft check out --hosts 'gpu[0-1]'").err, HasSubstr("'gpu1'"));
}

TEST(Audit, ExportsForSlurmAndGraphviz) {
  const Sandbox sandbox;
  const std::string slurm = sandbox.run("weft info fattree:k=4 --export slurm").out;
  EXPECT_THAT(slurm, HasSubstr(" Nodes=node[0000-0001]\n"));
  EXPECT_EQ(std::pair(occurrences(slurm, " Nodes="), occurrences(slurm, " Switches=")),
            std::pair(std::size_t{8}, std::size_t{5}));
  const std::string dot =
      sandbox.run(R"(weft gen mesh:2 | sed 's/# "s0"/# "a\\"]; x \x1b[2J"/' | weft info - --export dot)").out;
  EXPECT_THAT(dot, AllOf(HasSubstr(R"(label="a/\"]; x  [2J\n)"), HasSubstr("s1 -- s0"), Not(HasSubstr("\x1b"))));
}

}  // namespace
}  // namespace weft::test
