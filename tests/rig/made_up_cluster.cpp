#include "rig/made_up_cluster.hpp"

#include <fmt/format.h>

#include <chrono>
#include <set>

#include "rig/process.hpp"

namespace weft::test {

MadeUpCluster::MadeUpCluster(const std::string& spec, std::uint64_t seed)
    : random_(seed), cabling_(cabling_of(load_routable_fabric(spec))), links_(cabling_.cables.size()) {
  for (Node& node : cabling_.nodes)
    days_up_.add(!node.is_switch() ? 1 + random_.below(40) : random_.below(2) == 0 ? 60 : 280);
  for (std::size_t i = 0; i < links_.size(); ++i) {
    const auto& [near, far] = cabling_.cables[i].ends;
    cabling_.cables[i].speed = {4, Signalling::ndr};
    Node& adapter = cabling_.nodes[far.node];
    if (adapter.is_switch()) continue;
    cabling_.nodes[near.node].name = "Quantum-2 Mellanox Technologies";
    servers_[adapter.name.substr(0, adapter.name.find(' '))].push_back(i);
  }
  // One upper switch has restarted a few times.
  const NodeId restarted = cabling_.cables.front().ends[1].node;
  const std::uint64_t times = random_.below(5);
  for (std::size_t i = 0; i < links_.size(); ++i) {
    if (cabling_.cables[i].ends[1].node == restarted) restart(i, times);
  }
  age_servers();
}

void MadeUpCluster::age_servers() {
  const bool has_labels = random_.below(2) == 0;
  for (const auto& [name, cables] : servers_) {
    const std::uint64_t lately = 8 + random_.below(20), earlier = random_.below(45);
    const std::uint32_t oddity = random_.below(40);
    for (std::size_t rail = 0; rail < cables.size(); ++rail) {
      const auto& [at_switch, at_host] = cabling_.cables[cables[rail]].ends;
      Node& adapter = cabling_.nodes[at_host.node];
      Link& link = links_[cables[rail]];
      restart(cables[rail], lately + (days_up_[at_switch.node] > 100 ? earlier : 0) + (random_.below(5) == 0 ? 1 : 0));
      link.ends[1] = {.downs = random_.below(8) == 0 ? 1U : 0U,
                      .has_zero_twins = true,
                      .has_negative_twin = random_.below(50) == 0};
      link.is_down = oddity == 0;
      if (has_labels) adapter.set_label(1, fmt::format("B{}D0F0/0/0/1", 16 + 32 * rail));
      if (oddity == 1 || oddity == 2) adapter.name = fmt::format("{} mlx5_{}", name, 10 + (rail + 1) % cables.size());
      if (oddity == 3) adapter.name = "MT4129 ConnectX7   Mellanox Technologies";
    }
  }
}

void MadeUpCluster::restart(std::size_t cable, std::uint64_t times) {
  End& end = links_[cable].ends[0];
  end.downs += times;
  for (std::uint64_t time = 0; time < times; ++time) {
    end.inactive += random_.below(4000);
    end.symbols += random_.below(6) == 0 ? random_.below(12) : 0;
    end.recoveries += random_.below(20) == 0 ? 1U : 0U;
    end.receives += random_.below(10) == 0 ? 1U : 0U;
  }
}

std::size_t MadeUpCluster::plant(FaultKind kind) {
  std::size_t cable = 0;
  do {
    cable = random_.below(links_.size());
  } while (links_[cable].fault || links_[cable].is_down);
  Link& link = links_[cable];
  link.fault = kind;
  link.side = kind == FaultKind::stalls || kind == FaultKind::discards ? 0 : random_.below(2);
  if (kind == FaultKind::slow) cabling_.cables[cable].speed.width = random_.below(2) == 0 ? 1 : 2;
  worsen(link, 10);
  return cable;
}

void MadeUpCluster::worsen(Link& link, std::uint64_t days) {
  End& end = link.ends.at(link.side);
  const std::uint64_t size = days << random_.below(10);
  if (link.fault == FaultKind::errors) (random_.below(2) == 0 ? end.symbols : end.receives) += 300 * size;
  if (link.fault == FaultKind::stalls) end.stalls += 100 * size;
  if (link.fault == FaultKind::discards) end.discards += 10'000 * size;
  if (link.fault != FaultKind::flapping) return;
  // An adapter has seen only those since its server started, which may be none.
  const std::uint64_t flaps = days * (5 + random_.below(20));
  link.ends[0].downs += flaps;
  link.ends[1].downs += flaps * link.side;
}

void MadeUpCluster::pass_a_day() {
  ++days_;
  for (unsigned& days : days_up_) ++days;
  for (const auto& [name, cables] : servers_) {
    if (random_.below(10) != 0) continue;
    const std::uint64_t times = 1 + random_.below(2);
    for (std::size_t cable : cables) {
      restart(cable, times);
      links_[cable].ends[1] = {.has_zero_twins = true};
      days_up_[cabling_.cables[cable].ends[1].node] = 0;
    }
  }
  for (Link& link : links_) worsen(link, 1);
}

std::string MadeUpCluster::day() const {
  using namespace std::chrono;
  const year_month_day date(sys_days(2026y / 1 / 1) + days(days_));
  return fmt::format("{}-{:02}-{:02}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()});
}

std::optional<std::size_t> MadeUpCluster::cable_of(const Fault& fault) const {
  const auto found = std::ranges::find_if(cabling_.cables, [&](const Cable& cable) {
    return std::ranges::any_of(cable.ends, [&](const Plug& end) {
      return cabling_.nodes[end.node].guid == fault.near.guid && end.port == fault.near.port;
    });
  });
  return found == cabling_.cables.end() ? std::nullopt : std::optional<std::size_t>(found - cabling_.cables.begin());
}

// A switch's port counts on while its link is down.
template <class Visit>
void MadeUpCluster::each_end(Visit visit) const {
  for (std::size_t i = 0; i < links_.size(); ++i) {
    for (std::size_t side = 0; side < (links_[i].is_down ? 1U : 2U); ++side) {
      const Plug& plug = cabling_.cables[i].ends.at(side);
      visit(guid_text(cabling_.nodes[plug.node].guid), plug, links_[i].ends.at(side),
            links_[i].side == side ? links_[i].fault : std::nullopt);
    }
  }
}

void MadeUpCluster::write(const std::filesystem::path& folder) const {
  std::filesystem::create_directories(folder);
  for (const auto& [ending, part] : {std::pair("db_csv", &MadeUpCluster::write_db_csv),
                                     {"cables", &MadeUpCluster::write_modules},
                                     {"net_dump_ext", &MadeUpCluster::write_error_rates}}) {
    const auto writer = part;
    write_text(folder / fmt::format("ibdiagnet2.{}", ending), write_string([&](Output& out) {
                 out.print("# This database file was made up\n# Running timestamp : {} 03:00:00 UTC +0000\n\n", day());
                 (this->*writer)(out);
               }));
  }
}

void MadeUpCluster::write_db_csv(Output& out) const {
  std::set<NodeId> absent;
  std::string ports = "START_PORTS\nNodeGuid,PortGuid,PortNum,LID,LinkWidthActv,LinkSpeedActv,PortState\n";
  std::string links = "START_LINKS\nNodeGuid1,PortNum1,NodeGuid2,PortNum2\n";
  for (std::size_t i = 0; i < links_.size(); ++i) {
    const Cable& cable = cabling_.cables[i];
    if (links_[i].is_down) absent.insert(cable.ends[1].node);
    if (links_[i].is_down) continue;
    for (const Plug& end : cable.ends) {
      const std::string guid = guid_text(cabling_.nodes[end.node].guid);
      ports += fmt::format("{0},{0},{1},{2},{3},2052,4\n", guid, end.port, end.address.lid,
                           cable.speed.width == 4   ? 2
                           : cable.speed.width == 2 ? 16
                                                    : 1);
      links += fmt::format("{},{}{}", guid, end.port, &end == cable.ends.data() ? ',' : '\n');
    }
  }
  std::string labels = "START_PORT_HIERARCHY_INFO\nNodeGUID,PortNum,Label\n";
  std::string states =
      "START_NODES_INFO\nNodeGUID,HWInfo_UpTime,FWInfo_PSID,FWInfo_Extended_Major,FWInfo_Extended_Minor,FWInfo_"
      "Extended_SubMinor\n";
  std::string reports = "START_WARNINGS_PHY_DB4_RETRIEVING\nScope,NodeGUID,PortGUID,PortNumber,EventName,Summary\n";
  out.write("START_NODES\nNodeDesc,NumPorts,NodeType,NodeGUID\n");
  for (NodeId id : cabling_.nodes.ids()) {
    const Node& node = cabling_.nodes[id];
    const std::string guid = guid_text(node.guid);
    if (absent.contains(id)) continue;
    out.print("\"{}\",{},{},{}\n", node.name, node.port_count, node.is_switch() ? 2 : 1, guid);
    states += fmt::format("{},0x{:08x},MT_{},0x1c,0x2a,0x3e8\n", guid, 86'400 * days_up_[id] + 3600,
                          node.is_switch() ? 579 : 838);
    if (!node.label(1).empty()) labels += fmt::format("{},1,\"{}\"\n", guid, node.label(1));
    if (!node.is_switch()) continue;
    ports += fmt::format("{0},{0},0,{1},2,2052,4\n", guid, node.port0.lid);
    reports +=
        fmt::format("NODE,{0},{0},0,NODE_NOT_SUPPORT_CAPABILITY,\"It does not support \"this\", or that\"\n", guid);
  }
  out.print("END_NODES\n\n{}END_PORTS\n\n{}END_LINKS\n\n{}END_PORT_HIERARCHY_INFO\n\n{}END_NODES_INFO\n\n", ports,
            links, labels, states);
  write_counters(out);
  out.print("{}END_WARNINGS_PHY_DB4_RETRIEVING\n", reports);
}

void MadeUpCluster::write_counters(Output& out) const {
  out.write(
      "START_PM_INFO\nNodeGUID,PortNumber,LinkDownedCounter,SymbolErrorCounter,PortRcvErrors,LinkErrorRecoveryCounter,"
      "PortXmitDiscards,PortXmitWait,LinkDownedCounterExt,SymbolErrorCounterExt,PortRcvErrorsExt,PortXmitDiscardsExt,"
      "PortXmitDataExtended,PortInactiveDiscards,PortSwHOQLifetimeLimitDiscards, max_retransmission_rate\n");
  each_end([&](const std::string& guid, const Plug& plug, const End& end, std::optional<FaultKind>) {
    const auto in_bits = [](std::uint64_t count, unsigned bits) {
      return std::min(count, (std::uint64_t{1} << bits) - 1);
    };
    const auto twin = [&](std::uint64_t count) { return end.has_zero_twins ? 0 : count; };
    const std::uint64_t discards = end.inactive + end.discards + end.stalls;
    out.print("{},{},{},{},{},{},{},4294967295,{},{},{},{},{},{},{},{}\n", guid, plug.port, in_bits(end.downs, 8),
              in_bits(end.symbols, 16), in_bits(end.receives, 16), in_bits(end.recoveries, 8), in_bits(discards, 16),
              twin(end.downs), twin(end.symbols), end.has_negative_twin ? UINT64_MAX - 24 : twin(end.receives),
              twin(discards), std::uint64_t{1} << 48U, in_bits(end.inactive, 16), in_bits(end.stalls, 16),
              plug.port % 9 == 0 ? "N/A" : "12");
  });
  out.write("END_PM_INFO\n\n");
}

void MadeUpCluster::write_modules(Output& out) const {
  each_end([&](const std::string& guid, const Plug& plug, const End&, std::optional<FaultKind> fault) {
    const bool is_hot = fault == FaultKind::module && plug.port % 2 == 0;
    out.print(
        "-------------\nPort={0} Lid=0x0001 GUID={1} Port Name=x/{0}\n-------------\nVendor: NVIDIA\nPN: MMA4Z00-NS\n"
        "SN: MT{2}{0:02}\nTemperature: {3}C\nRX1 Power: 1.300 mW, 1.139 dBm\nRX2 Power: {4} mW, 0 dBm\n"
        "RX3 Power: -999.999 mW, -999.999 dBm\nAlarmTemperatureHighThresh: 80C\nWarnTemperatureHighThresh: 70C\n"
        "RXPowerLowThresh: 200\n\n",
        plug.port, guid, guid.substr(10), is_hot ? 78 : 45 + plug.port % 20,
        fault == FaultKind::module && !is_hot ? 0.05 : 1.1);
  });
}

void MadeUpCluster::write_error_rates(Output& out) const {
  out.write("Ty : # : #IB : GUID : LID : Sta : Raw BER : Effective BER : Symbol BER : Symbol Err : Node Desc\n");
  each_end([&](const std::string& guid, const Plug& plug, const End&, std::optional<FaultKind> fault) {
    const char* rates = fault == FaultKind::bit_errors ? "3e-05 : 2e-11 : 15e-255"
                        : plug.port % 7 == 0           ? "N/A :  : "
                                                       : "4e-08 : 15e-255 : 15e-255";
    out.print("SW : 1/1/1 : {} : {} : 1 (0x1) : ACT : {} : 0 : \"MF0;a:b/U1\"\n", plug.port, guid, rates);
  });
}

}  // namespace weft::test
