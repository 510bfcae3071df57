#include <gmock/gmock.h>

#include <regex>

#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;

const std::string small_dump = R"(# Topology file
vendid=0x2c9
switchguid=0x10(10)
Switch	8 "S-0000000000000010"		# "leaf #1" enhanced port 0 lid 7 lmc 0
[1]	"H-0000000000000020"[1](21) 		# "node a" lid 400 4xEDR
[2]	"H-0000000000000020"[2](22) 		# "node a" lid 8 4xFDR
[3]	"S-0000000000000010"[4]		# "leaf #1" lid 7 4xEDR
[4]	"S-0000000000000010"[3]		# "leaf #1" lid 7 4xEDR
[5]	"H-0000000000000030"[1](31) 		# "Mellanox Technologies Aggregation Node" lid 9 4xEDR

caguid=0x20
Ca	2 "H-0000000000000020"		# "node a"
[1](21) 	"S-0000000000000010"[1]		# lid 400 lmc 2 "leaf #1" lid 7 4xEDR
[2](22) 	"S-0000000000000010"[2]		# lid 8 lmc 0 "leaf #1" lid 7 4xFDR

caguid=0x30
Ca	1 "H-0000000000000030"		# "Mellanox Technologies Aggregation Node"
[1](31) 	"S-0000000000000010"[5]		# lid 9 lmc 0 "leaf #1" lid 7 4xEDR
)";

std::string edited(const std::string& pattern, const std::string& replacement) {
  return std::regex_replace(small_dump, std::regex(pattern), replacement);
}

TEST(NetFile, ReadsEveryKindOfPart) {
  const Fabric fabric = parse_fabric(small_dump);
  EXPECT_EQ(fabric.host_count, 2U);
  EXPECT_EQ(fabric.aggregation_node_count, 1U);
  EXPECT_EQ(fabric.link_count(), 4U);
  EXPECT_EQ(fabric.node(SwitchId{}).name, "leaf #1");
  EXPECT_EQ(fabric.endpoints[EndpointId{0}].address, (Address{0x21, 400, 2}));
  EXPECT_EQ(to_string(fabric.endpoints[EndpointId{1}].speed), "4xFDR");
  EXPECT_TRUE(fabric.channels[ChannelId{}].is_loopback());
  EXPECT_TRUE(fabric.warnings.empty());
}

TEST(NetFile, ReadsIbsimRecordsAndGivesThemIbsimsGuids) {
  const Fabric fabric = parse_fabric("Hca 1 \"h\"\n[1] \"s\"[2]\n\nSwitch 4 \"s\"\n[2] \"h\"[1]\n");
  EXPECT_EQ(fabric.node(SwitchId{}).guid, 0x200000U);
  EXPECT_EQ(fabric.endpoints[EndpointId{}].address, (Address{0x100001, 1, 0}));
}

TEST(NetFile, ReadsAFileAsPeopleSaveIt) {
  const std::string clean = net_text(parse_fabric(small_dump));
  for (const std::string& text :
       {edited("\n", "\r\n"), edited("\n", "\r"), edited("\n", "\r\r\n"), edited("[ \t]", "\xc2\xa0"),
        edited("(Switch|lid|4xEDR)", "\x1b[01;31m\x1b[K$1\x1b[m\x1b[K"), "\xef\xbb\xbf" + small_dump, edited("\t", ""),
        edited("\t", "    "), small_dump.substr(0, small_dump.size() - 1), edited(R"(\n\[(\d)\]\t)", "\n[$1]($1) "),
        "Last login: Monday\n[root@sm ~]# ibnetdiscover\n" + small_dump + "[root@sm ~]# ",
        edited("\ncaguid", "\nibwarn: [71] mad_rpc: timeout\ncaguid")}) {
    EXPECT_EQ(net_text(parse_fabric(text)), clean) << text;
  }
  EXPECT_THAT(parse_fabric("banner\n" + small_dump + "$ ").warnings,
              testing::ElementsAre(HasSubstr("2 lines that the format does not have: 1, 20")));
}

TEST(NetFile, LineEndsMayFallAnywhereInALongFile) {
  const std::string clean = net_text(fabric_of("fattree:k=12"));
  for (const char* ending : {"\r", "\r\n"}) {
    for (std::size_t shift = 0; shift < 3; ++shift) {
      const std::string text = std::string(shift, ' ') + std::regex_replace(clean, std::regex("\n"), ending);
      EXPECT_EQ(net_text(parse_fabric(text)), clean);
    }
  }
}

TEST(NetFile, TakesTheSlowerOfTwoEndsThatDisagree) {
  for (const auto& [stated, taken] : {std::pair("4xQDR", "4xQDR"), {"1xFDR", "1xFDR"}, {"4xHDR", "4xFDR"}}) {
    const Fabric fabric = parse_fabric(edited("lid 8 4xFDR", std::string("lid 8 ") + stated));
    EXPECT_EQ(to_string(fabric.endpoints[EndpointId{1}].speed), taken);
    EXPECT_THAT(fabric.warnings, testing::ElementsAre(HasSubstr("test.net:6: the two ends disagree on the speed")));
  }
}

TEST(NetFile, ADirectorsChipsMayShareTheirSystemsGuid) {
  const Fabric fabric = parse_fabric(R"(switchguid=0x7(71)
Switch 2 "S-0000000000000071" # "line" base port 0 lid 1 lmc 0
[1] "S-0000000000000072"[1]
switchguid=0x7(72)
Switch 2 "S-0000000000000072" # "spine" base port 0 lid 2 lmc 0
[1] "S-0000000000000071"[1]
)");
  EXPECT_EQ(fabric.node(SwitchId{1}).guid, 0x72U);
}

TEST(NetFile, ARouterIsRoutedAndCountedApart) {
  const Fabric fabric = parse_fabric(edited(R"(Ca\t1)", "Rt\t1"));
  EXPECT_EQ(std::tuple(fabric.host_count, fabric.router_count, fabric.link_count()), std::tuple(2U, 1U, 4U));
  EXPECT_TRUE(routed(fabric).verdict.fit_to_install());
  EXPECT_EQ(parse_fabric(net_text(fabric)).router_count, 1U);
}

TEST(NetFile, AssignsLidsWhereTheFilesAreUnusable) {
  for (const char* lid : {"lid 0", "lid 65535", "lid -1", "lid ", "lid 7"}) {
    const Fabric fabric = parse_fabric(edited("lid \\d+", lid));
    std::set<Lid> lids;
    for (TargetId target : fabric.owner.ids()) lids.insert(fabric.lid(target));
    EXPECT_EQ(lids.size(), 7U) << lid;
    EXPECT_TRUE(*lids.begin() > 0 && *lids.rbegin() <= highest_lid) << lid;
  }
}

TEST(NetFile, NamesThePlaceAndCauseOfBadInput) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "test.net:1: the file is empty"},
      {std::string("\x7f"
                   "ELF\0\0",
                   6),
       "test.net:1: holds NUL bytes"},
      {std::string(70'000, 'x'), "test.net:1: the line is longer than the limit"},
      {edited(R"(0010"\[2\])", "0010\"[6]"), "test.net:6: port 2 of 'S-0000000000000010' leads to port 2"},
      {edited("caguid=0x30", "caguid=0x20"), "test.net:17: repeated GUID 0x0000000000000020"},
      {edited(R"(\(31\))", "(21)"), "test.net:18: repeated port GUID"},
      {edited("Switch\t8", "Switch\t255"), "test.net:4: the number of ports must be from 1 to the limit of 254"},
      {edited("Switch\t8", "Switch\t4"), "test.net:9: port 5 of 'S-0000000000000010' does not exist"},
      {edited("lmc 2", "lmc 8"), "test.net:13: LMC 8 is past the limit"},
  };
  for (const auto& each : cases) EXPECT_THAT(error_of([&] { parse_fabric(each.first); }), HasSubstr(each.second));
}

TEST(NetFile, NoTruncationPassesForASmallerFabric) {
  const std::size_t first_cable = small_dump.find("[1]") + 2;
  for (std::size_t size = first_cable; size + 1 < small_dump.size(); ++size) {
    EXPECT_THAT(error_of([&] { parse_fabric(small_dump.substr(0, size)); }), HasSubstr("test.net:")) << size;
  }
}

TEST(NetFile, WhatIsWrittenReadsBackTheSame) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const std::string text = net_text(odd_fabric(seed));
    EXPECT_EQ(net_text(parse_fabric(text)), text);
  }
}

}  // namespace
}  // namespace weft::test
