#include <fmt/core.h>

#include "formats/ibdiagnet/ibdiagnet.hpp"
#include "formats/ibdiagnet/telemetry.hpp"

namespace weft {
namespace {

void write_port_rows(Output& out, const Fabric& fabric, const std::vector<Cable>& cables) {
  out.write("START_PORTS\nNodeGuid,PortGuid,PortNum,LID,LMC,LinkWidthActv,LinkSpeedActv,PortState\n");
  const auto write = [&](const Plug& plug, LinkSpeed speed) {
    const Node& node = fabric.nodes[plug.node];
    const Address& address = node.is_switch() ? node.port0 : plug.address;
    const auto [width, rate] = db_csv_masks(speed);
    out.print("{},{},{},{},{},{},{},4\n", guid_text(node.guid), guid_text(address.port_guid), plug.port, address.lid,
              address.lmc, width, rate);
  };
  for (const Switch& each : fabric.switches) write({each.node}, {});
  for (const Cable& cable : cables) {
    for (const Plug& plug : cable.ends) write(plug, cable.speed);
  }
  out.write("END_PORTS\n\nSTART_PORT_HIERARCHY_INFO\nNodeGUID,PortNum,Label\n");
  for (const Node& node : fabric.nodes) {
    for (std::size_t port = 0; port < node.port_labels.size(); ++port) {
      if (!node.port_labels[port].empty())
        out.print("{},{},\"{}\"\n", guid_text(node.guid), port, node.port_labels[port]);
    }
  }
  out.write("END_PORT_HIERARCHY_INFO\n\n");
}

}  // namespace

void write_db_csv(Output& out, const Fabric& fabric, const std::vector<PortCounters>& ports) {
  out.write("# Written by Weft's simulator, in the format of ibdiagnet\n\n");
  out.write("START_NODES\nNodeDesc,NumPorts,NodeType,SystemImageGUID,NodeGUID\n");
  for (const Node& node : fabric.nodes) {
    std::string name;
    for (char letter : node.name) name.append(letter == '"' ? 2 : 1, letter);
    out.print("\"{}\",{},{},{},{}\n", name, node.port_count,
              node.is_switch()                ? 2
              : node.kind == NodeKind::router ? 3
                                              : 1,
              guid_text(node.system_guid), guid_text(node.guid));
  }
  out.write("END_NODES\n\n");
  const std::vector<Cable> cables = cabling_of(fabric).cables;
  write_port_rows(out, fabric, cables);
  out.write("START_LINKS\nNodeGuid1,PortNum1,NodeGuid2,PortNum2\n");
  for (const Cable& cable : cables) {
    const auto& [one, other] = cable.ends;
    out.print("{},{},{},{}\n", guid_text(fabric.nodes[one.node].guid), one.port,
              guid_text(fabric.nodes[other.node].guid), other.port);
  }
  out.write("END_LINKS\n\nSTART_PM_INFO\nNodeGUID,PortNumber,PortXmitDataExtended,PortXmitWaitExt\n");
  for (const PortCounters& port : ports)
    out.print("{},{},{},{}\n", guid_text(port.guid), port.port, port[Counter::data].value, port[Counter::wait].value);
  out.write("END_PM_INFO\n");
}

}  // namespace weft
