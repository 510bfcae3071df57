#include <weft/formats.hpp>

#include <bit>

namespace weft {
namespace {

std::string key_of(const Node& node) {
  const char letter = node.is_switch() ? 'S' : node.kind == NodeKind::router ? 'R' : 'H';
  return fmt::format("\"{}-{:016x}\"", letter, node.guid);
}

// ibsim refuses "4x???", so an unknown speed is left out. The VLs are a code, as ibnetdiscover -f prints them.
// The label comes last, since ibsim refuses it where ibdiagnet puts it.
std::string link_suffix(LinkSpeed speed, unsigned vls, std::string_view label) {
  const unsigned code = vls == 15 ? 5 : static_cast<unsigned>(std::bit_width(vls));
  return (speed.known() ? " " + to_string(speed) : "") + (vls == 0 ? "" : fmt::format(" v={}", code)) +
         (label.empty() ? "" : fmt::format(" label={}", label));
}

void write_switch(Output& out, const Fabric& fabric, SwitchId at) {
  const Node& node = fabric.node(at);
  out.print("switchguid=0x{:x}({:x})\nSwitch\t{} {}\t\t# \"{}\" {} port 0 lid {} lmc {}\n", node.guid,
            node.port0.port_guid, node.port_count, key_of(node), node.name, node.enhanced_port0 ? "enhanced" : "base",
            node.port0.lid, node.port0.lmc);
  for (Port port : connected_ports(fabric, at)) {
    const Socket socket = fabric.socket(at, port);
    if (socket.channel != no_id<ChannelId>) {
      const Channel& channel = fabric.channels[socket.channel];
      const Node& far = fabric.node(channel.to);
      out.print("[{}]\t{}[{}]\t\t# \"{}\" lid {}{}\n", port, key_of(far), channel.to_port, far.name, far.port0.lid,
                link_suffix(channel.speed, fabric.vls_at(at, port), node.label(port)));
    } else if (port != 0) {
      const Endpoint& end = fabric.endpoints[socket.endpoint];
      const Node& far = fabric.nodes[end.node];
      out.print("[{}]\t{}[{}]({:x}) \t\t# \"{}\" lid {}{}\n", port, key_of(far), end.node_port, end.address.port_guid,
                far.name, end.address.lid, link_suffix(end.speed, fabric.vls_at(at, port), node.label(port)));
    }
  }
}

void write_adapter(Output& out, const Fabric& fabric, const Node& node, const std::vector<EndpointId>& ports) {
  const bool router = node.kind == NodeKind::router;
  out.print("{}guid=0x{:x}\n{}\t{} {}\t\t# \"{}\"\n", router ? "rt" : "ca", node.guid, router ? "Rt" : "Ca",
            node.port_count, key_of(node), node.name);
  for (EndpointId id : ports) {
    const Endpoint& end = fabric.endpoints[id];
    const Node& far = fabric.node(end.at);
    out.print("[{}]({:x}) \t{}[{}]\t\t# lid {} lmc {} \"{}\" lid {}{}\n", end.node_port, end.address.port_guid,
              key_of(far), end.switch_port, end.address.lid, end.address.lmc, far.name, far.port0.lid,
              link_suffix(end.speed, fabric.vls_at(end.at, end.switch_port), node.label(end.node_port)));
  }
}

void write_records(Output& out, const Fabric& fabric, const std::vector<NodeId>& order) {
  IdVector<NodeId, std::vector<EndpointId>> ports(fabric.nodes.size());
  for (EndpointId id : fabric.endpoints.ids()) ports[fabric.endpoints[id].node].push_back(id);
  out.write("#\n# Topology file: written by Weft\n#\n");
  for (NodeId id : order) {
    const Node& node = fabric.nodes[id];
    if (ports[id].empty()) continue;
    out.print("\nvendid=0x{:x}\ndevid=0x{:x}\nsysimgguid=0x{:x}\n", node.vendor, node.device, node.system_guid);
    if (node.is_switch()) {
      write_switch(out, fabric, SwitchId{raw(id)});
    } else {
      write_adapter(out, fabric, node, ports[id]);
    }
  }
}

}  // namespace

void write_net(Output& out, const Fabric& fabric) { write_records(out, fabric, fabric.nodes.ids().to_vector()); }

void write_shuffled_net(Output& out, const Fabric& fabric, std::uint64_t seed) {
  std::vector<NodeId> order = fabric.nodes.ids().to_vector();
  Random(seed).shuffle(order);
  write_records(out, fabric, order);
}

}  // namespace weft
