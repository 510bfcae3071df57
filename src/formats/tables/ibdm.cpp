// The input files of ibdmchk, an independent checker.

#include "formats/tables/table_files.hpp"

#include <algorithm>
#include <cctype>

#include "formats/tables/table_text.hpp"

namespace weft {
namespace {

// ibdmchk builds node names from the first word of an adapter's description, and confuses nodes whose names then match.
// So the GUID comes first.
std::string list_name(const Node& node) {
  std::string name = fmt::format("{:016x}_{}", node.guid, short_name(node));
  std::replace_if(
      name.begin(), name.end(), [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
}

std::string list_end(const Fabric& fabric, const Plug& plug) {
  const Node& node = fabric.nodes[plug.node];
  const Address& address = node.is_switch() ? node.port0 : plug.address;
  return fmt::format(
      "{{ {} Ports:{:02X} SystemGUID:{:016x} NodeGUID:{:016x} PortGUID:{:016x} VenID:{:08X} DevID:{:04X} Rev:00000000 "
      "{{{}}} LID:{:04X} PN:{:02X} }}",
      node.is_switch() ? "SW" : "CA", node.port_count, node.guid, node.guid, address.port_guid, node.vendor,
      node.device, list_name(node), address.lid, plug.port);
}

}  // namespace

// ibdmchk knows no recent speed, and its verdict depends on none.
void write_subnet_list(Output& out, const Fabric& fabric) {
  for (const Cable& cable : cabling_of(fabric).cables) {
    const std::string one = list_end(fabric, cable.ends[0]);
    const std::string other = list_end(fabric, cable.ends[1]);
    out.print("{0} {1} PHY=4x LOG=ACT SPD=10\n{1} {0} PHY=4x LOG=ACT SPD=10\n", one, other);
  }
}

void write_fdbs(Output& out, const Fabric& fabric, const ForwardingTables& tables) {
  EntryLines lines(fabric, [&](TargetId target) {
    return std::pair(fmt::format("0x{:04X} : ", fabric.lid(target)), std::string("  : HOPS UNKNOWN"));
  });
  for (SwitchId at : fabric.switches.ids()) {
    out.print("dump_ucast_routes: Switch 0x{:016x}\nLID    : Port : Hops : Optimal\n", fabric.node(at).guid);
    lines.write(out, tables, at);
  }
}

void write_psl(Output& out, const Fabric& fabric, const PathSls& sls) {
  const std::vector<TargetId> targets = targets_in_lid_order(fabric);
  IdVector<NodeId, bool> written(fabric.nodes.size());
  for (EndpointId source : fabric.endpoints.ids()) {
    const NodeId node = fabric.endpoints[source].node;
    if (written[node]) continue;
    written[node] = true;
    const std::string guid = fmt::format("0x{:016x}", fabric.nodes[node].guid);
    for (TargetId target : targets) out.print("{} {} {}\n", guid, fabric.lid(target), sls.sl(source, target));
  }
}

}  // namespace weft
