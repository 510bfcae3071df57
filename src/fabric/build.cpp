#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include <weft/text.hpp>
#include "fabric/lids.hpp"
#include "fabric/names.hpp"

namespace weft {
namespace {

// What is plugged into one switch port.
struct Attachment {
  SwitchId at;
  Port port;
  Plug far;
  LinkSpeed speed;
};

EndpointKind kind_of(const Node& node) {
  if (node.is_switch()) return EndpointKind::switch_port0;
  if (node.kind == NodeKind::router) return EndpointKind::router;
  return is_aggregation_node(node) ? EndpointKind::aggregation_node : EndpointKind::host;
}

// Moves the nodes over in their final order, and rewrites the cables to match.
void adopt_nodes(Fabric& fabric, Cabling& cabling) {
  std::vector<NodeId> order = cabling.nodes.ids().to_vector();
  const auto key = [&](NodeId id) { return std::pair(!cabling.nodes[id].is_switch(), cabling.nodes[id].guid); };
  std::sort(order.begin(), order.end(), [&](NodeId a, NodeId b) { return key(a) < key(b); });
  IdVector<NodeId, NodeId> moved_to(order.size());
  fabric.nodes.reserve(order.size());
  for (NodeId old : order) {
    Node& node = cabling.nodes[old];
    node.name = printable(node.name);
    if (node.system_guid == 0) node.system_guid = node.guid;
    if (node.is_switch() && node.port0.port_guid == 0) node.port0.port_guid = node.guid;
    moved_to[old] = fabric.nodes.add(std::move(node));
  }
  for (Cable& cable : cabling.cables) {
    for (Plug& plug : cable.ends) plug.node = moved_to[plug.node];
  }
}

void add_switches(Fabric& fabric) {
  for (NodeId id : fabric.nodes.ids()) {
    if (!fabric.nodes[id].is_switch()) break;
    Switch& added = fabric.switches[fabric.switches.add({})];
    added.node = id;
    added.port_count = fabric.nodes[id].port_count;
    added.first_socket = static_cast<std::uint32_t>(fabric.sockets.size());
    fabric.sockets.resize(fabric.sockets.size() + added.port_count + 1);
  }
  if (fabric.switches.empty()) throw InputError("the fabric has no switch, so there is nothing to route");
}

std::vector<Attachment> sorted_attachments(Fabric& fabric, const std::vector<Cable>& cables) {
  std::vector<Attachment> attachments(fabric.sockets.size(), {no_id<SwitchId>, 0, {}, {}});
  fabric.socket_vls.resize(fabric.sockets.size());
  std::size_t back_to_back = 0;
  for (const Cable& cable : cables) {
    bool on_switch = false;
    for (std::size_t side : {0U, 1U}) {
      const Plug& near = cable.ends.at(side);
      if (!fabric.nodes[near.node].is_switch()) continue;
      const SwitchId at{raw(near.node)};
      attachments[fabric.switches[at].first_socket + near.port] = {at, near.port, cable.ends.at(1 - side), cable.speed};
      fabric.socket_vls[fabric.switches[at].first_socket + near.port] = cable.vls;
      on_switch = true;
    }
    back_to_back += on_switch ? 0U : 1U;
  }
  if (back_to_back > 0) {
    fabric.warnings.push_back(
        fmt::format("left out {} between two adapters: no switch routes there", counted(back_to_back, "cable")));
  }
  std::erase_if(attachments, [](const Attachment& each) { return each.at == no_id<SwitchId>; });
  return attachments;
}

Socket& socket_of(Fabric& fabric, SwitchId at, Port port) {
  return fabric.sockets[fabric.switches[at].first_socket + port];
}

// Grows a range that is filled in order.
template <DenseId Id>
void extend(IdRange<Id>& range, Id id) {
  range = {range.empty() ? id : range.first, Id{raw(id) + 1}};
}

void add_channels(Fabric& fabric, const std::vector<Attachment>& attachments) {
  fabric.channels.reserve(attachments.size());
  for (const auto& [at, port, far, speed] : attachments) {
    if (!fabric.nodes[far.node].is_switch()) continue;
    const ChannelId id = fabric.channels.add({at, SwitchId{raw(far.node)}, {}, port, far.port, speed});
    socket_of(fabric, at, port).channel = id;
    extend(fabric.switches[at].channels, id);
  }
  for (Channel& channel : fabric.channels) channel.reverse = fabric.socket(channel.to, channel.to_port).channel;
}

void add_endpoints(Fabric& fabric, const std::vector<Attachment>& attachments) {
  const auto add_all = [&](EndpointKind kind, IdRange<EndpointId> Switch::*range, std::uint32_t& count) {
    for (const auto& [at, port, far, speed] : attachments) {
      if (kind_of(fabric.nodes[far.node]) != kind) continue;
      const EndpointId id = fabric.endpoints.add({kind, far.port, port, speed, far.node, at, far.address, {}});
      socket_of(fabric, at, port).endpoint = id;
      extend(fabric.switches[at].*range, id);
      ++count;
    }
  };
  add_all(EndpointKind::host, &Switch::hosts, fabric.host_count);
  add_all(EndpointKind::aggregation_node, &Switch::aggregation_nodes, fabric.aggregation_node_count);
  add_all(EndpointKind::router, &Switch::routers, fabric.router_count);
  for (SwitchId at : fabric.switches.ids()) {
    Switch& own = fabric.switches[at];
    own.self = fabric.endpoints.add({EndpointKind::switch_port0, 0, 0, {}, own.node, at, fabric.node(at).port0, {}});
    socket_of(fabric, at, 0).endpoint = own.self;
  }
}

void add_targets(Fabric& fabric) {
  for (const Switch& own : fabric.switches) fabric.nodes[own.node].port0 = fabric.endpoints[own.self].address;
  if (!fabric.has_lids) return;
  for (EndpointId id : fabric.endpoints.ids()) {
    Endpoint& endpoint = fabric.endpoints[id];
    for (std::uint32_t n = 0; n < endpoint.address.lid_count(); ++n) extend(endpoint.targets, fabric.owner.add(id));
  }
}

void number_pieces(Fabric& fabric) {
  IdVector<SwitchId, bool> seen(fabric.switches.size());
  for (SwitchId start : fabric.switches.ids()) {
    if (seen[start]) continue;
    seen[start] = true;
    std::vector<SwitchId> piece{start};
    for (std::size_t i = 0; i < piece.size(); ++i) {
      fabric.switches[piece[i]].piece = fabric.piece_count;
      for (ChannelId channel : fabric.leaving(piece[i])) {
        const SwitchId to = fabric.channels[channel].to;
        if (!seen[to]) piece.push_back(to);
        seen[to] = true;
      }
    }
    ++fabric.piece_count;
  }
}

// The ports of an adapter that share their LIDs, each in a piece of its own, are the planes of one port.
void join_planes(Fabric& fabric) {
  if (fabric.piece_count == 1) return;
  std::map<std::tuple<NodeId, Lid, std::uint8_t>, std::map<std::uint32_t, EndpointId>> ports;
  for (EndpointId host : fabric.hosts()) {
    const Endpoint& end = fabric.endpoints[host];
    if (end.address.lid != 0) ports[{end.node, end.address.lid, end.address.lmc}][fabric.switches[end.at].piece] = host;
  }
  std::size_t in_every_piece = 0;
  for (const auto& [address, planes] : ports) {
    if (planes.size() == 1) continue;
    std::set<EndpointId> ring;
    for (const auto& [piece, host] : planes) ring.insert(host);
    EndpointId below = *ring.rbegin();
    for (EndpointId host : ring) fabric.endpoints[host].next_plane = std::exchange(below, host);
    in_every_piece += planes.size() == fabric.piece_count ? planes.size() : 0;
  }
  if (2 * in_every_piece > fabric.host_count) fabric.plane_count = fabric.piece_count;
}

void warn_of_pieces(Fabric& fabric) {
  constexpr std::uint32_t most_listed = 4;
  if (!fabric.is_in_pieces()) return;
  std::vector<std::string> sizes;
  for (std::uint32_t piece = 0; piece < std::min(fabric.piece_count, most_listed); ++piece) {
    std::vector<SwitchId> own = fabric.switches.ids().to_vector();
    std::erase_if(own, [&](SwitchId at) { return fabric.switches[at].piece != piece; });
    std::size_t hosts = 0;
    for (SwitchId at : own) hosts += fabric.switches[at].hosts.size();
    sizes.push_back(fmt::format("{} and {} around {}", counted(own.size(), "switch", "switches"),
                                counted(hosts, "host"), describe(fabric, own.front())));
  }
  if (fabric.piece_count > most_listed) sizes.emplace_back("...");
  fabric.warnings.push_back(fmt::format("the fabric is in {} pieces with no cable between them, each routed alone: {}",
                                        grouped(fabric.piece_count), join(sizes, "; ")));
}

void pack_for_inner_loops(Fabric& fabric) {
  for (const Channel& channel : fabric.channels) {
    fabric.heads.add(channel.to);
    fabric.exit_ports.add(channel.from_port);
  }
  for (const Socket& socket : fabric.sockets) fabric.socket_channels.push_back(socket.channel);
}

}  // namespace

Fabric build_fabric(Cabling cabling) {
  Fabric fabric;
  fabric.warnings = std::move(cabling.warnings);
  fabric.inactive_cables = cabling.inactive_cables;
  adopt_nodes(fabric, cabling);
  add_switches(fabric);
  const std::vector<Attachment> attachments = sorted_attachments(fabric, cabling.cables);
  add_channels(fabric, attachments);
  add_endpoints(fabric, attachments);
  number_pieces(fabric);
  join_planes(fabric);
  fabric.has_lids = settle_lids(fabric.endpoints, fabric.warnings);
  add_targets(fabric);
  pack_for_inner_loops(fabric);
  warn_of_pieces(fabric);
  return fabric;
}

}  // namespace weft
