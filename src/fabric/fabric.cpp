#include <fmt/core.h>

#include <algorithm>

#include <weft/text.hpp>
#include "fabric/lids.hpp"

namespace weft {

Cabling cabling_of(const Fabric& fabric) {
  Cabling cabling{fabric.nodes, {}, {}, fabric.inactive_cables};
  const auto plug = [&](SwitchId at, Port port) { return Plug{fabric.switches[at].node, port}; };
  const auto vls = [&](SwitchId at, Port port) { return static_cast<std::uint8_t>(fabric.vls_at(at, port)); };
  for (ChannelId id : fabric.channels.ids()) {
    const Channel& channel = fabric.channels[id];
    if (channel.reverse < id) continue;
    cabling.cables.push_back({{plug(channel.from, channel.from_port), plug(channel.to, channel.to_port)},
                              channel.speed,
                              vls(channel.from, channel.from_port)});
  }
  for (const Endpoint& end : fabric.endpoints) {
    if (end.kind == EndpointKind::switch_port0) continue;
    cabling.cables.push_back({{plug(end.at, end.switch_port), Plug{end.node, end.node_port, end.address}},
                              end.speed,
                              vls(end.at, end.switch_port)});
  }
  return cabling;
}

void require_hosts(const Fabric& fabric) {
  if (fabric.host_count == 0)
    throw InputError(
        "the fabric has no hosts, so there is nothing to route: is its dump cut short, or of switches only?");
}

void require_lids(const Fabric& fabric) {
  if (fabric.has_lids) return;
  throw InputError(fmt::format("the fabric needs {} LIDs, and a subnet has {}", grouped(lids_needed(fabric.endpoints)),
                               grouped(highest_lid)));
}

std::vector<TargetId> targets_by_lid(const Fabric& fabric) {
  std::vector<TargetId> targets(1U << 16U, no_id<TargetId>);
  for (TargetId target : fabric.owner.ids()) targets[fabric.lid(target)] = target;
  return targets;
}

TargetId in_plane_of(const Fabric& fabric, SwitchId at, TargetId target) {
  if (target == no_id<TargetId>) return target;
  const EndpointId own = fabric.owner[target];
  for (EndpointId id = fabric.endpoints[own].next_plane; id != no_id<EndpointId> && id != own;) {
    const Endpoint& end = fabric.endpoints[id];
    if (fabric.switches[end.at].piece == fabric.switches[at].piece)
      return TargetId{raw(end.targets.first) + raw(target) - raw(fabric.endpoints[own].targets.first)};
    id = end.next_plane;
  }
  return target;
}

std::size_t whole_hosts(const Fabric& fabric) {
  return static_cast<std::size_t>(std::ranges::count_if(
      fabric.hosts().to_vector(), [&](EndpointId id) { return fabric.endpoints[id].next_plane > id; }));
}

std::unordered_map<Guid, EndpointId> endpoints_by_guid(const Fabric& fabric) {
  std::unordered_map<Guid, EndpointId> endpoints;
  for (EndpointId id : fabric.endpoints.ids()) endpoints.emplace(fabric.endpoints[id].address.port_guid, id);
  return endpoints;
}

SwitchId find_switch(const Fabric& fabric, Guid guid) {
  const auto* end = fabric.nodes.data() + fabric.switches.size();
  const auto* found =
      std::partition_point(fabric.nodes.data(), end, [&](const Node& node) { return node.guid < guid; });
  return found != end && found->guid == guid ? SwitchId{static_cast<std::uint32_t>(found - fabric.nodes.data())}
                                             : no_id<SwitchId>;
}

unsigned vls_between_switches(const Fabric& fabric, unsigned most) {
  for (const Channel& channel : fabric.channels) {
    if (const unsigned vls = fabric.vls_at(channel.from, channel.from_port); vls != 0) most = std::min(most, vls);
  }
  return most;
}

std::vector<Port> connected_ports(const Fabric& fabric, SwitchId at) {
  std::vector<Port> ports;
  for (Port port = 0; port <= fabric.switches[at].port_count; ++port) {
    if (fabric.socket(at, port).connected()) ports.push_back(port);
  }
  return ports;
}

std::string describe(const Fabric& fabric, SwitchId id) {
  return fmt::format("\"{}\" (0x{:016x})", fabric.node(id).name, fabric.node(id).guid);
}

std::string describe(const Fabric& fabric, EndpointId id) {
  const Endpoint& endpoint = fabric.endpoints[id];
  return fmt::format("\"{}\" (LID {})", fabric.nodes[endpoint.node].name, endpoint.address.lid);
}

Plug far_plug(const Fabric& fabric, SwitchId at, Port port) {
  const Socket socket = fabric.socket(at, port);
  if (socket.channel != no_id<ChannelId>) {
    const Channel& channel = fabric.channels[socket.channel];
    return {fabric.switches[channel.to].node, channel.to_port};
  }
  const Endpoint& end = fabric.endpoints[socket.endpoint];
  return {end.node, end.node_port, end.address};
}

void Node::set_label(Port port, std::string_view text) {
  if (text.empty() || text == "N/A" || text == std::to_string(port)) return;
  // A label stays one short word, so that every format can hold it.
  constexpr std::size_t longest = 32;
  std::string word = printable(text.substr(0, longest));
  std::ranges::replace_if(
      word, [](char letter) { return letter == ' ' || letter == '"'; }, '_');
  port_labels.resize(std::max<std::size_t>(port_labels.size(), port + 1U));
  port_labels[port] = std::move(word);
}

std::string port_text(const Node& node, Port port) {
  return node.label(port).empty() ? std::to_string(port) : fmt::format("{} ({})", node.label(port), port);
}

std::string guid_text(Guid guid) { return fmt::format("0x{:016x}", guid); }

}  // namespace weft
