#pragma once

// An InfiniBand subnet in flat arrays. Ids follow GUID order, so the order of a file's records never shows in a result.

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "fabric/cabling.hpp"
#include "support/ids.hpp"

namespace weft {

enum class SwitchId : std::uint32_t {};
enum class ChannelId : std::uint32_t {};   // one direction of a cable between switches
enum class EndpointId : std::uint32_t {};  // a port with LIDs: hosts, aggregation nodes, routers, then switches
enum class TargetId : std::uint32_t {};    // one LID of an endpoint: a column of the forwarding tables

enum class EndpointKind : std::uint8_t { host, aggregation_node, switch_port0, router };

struct Switch {
  NodeId node{};
  Port port_count = 0;
  EndpointId self{};
  IdRange<ChannelId> channels;  // leaving this switch, by port
  IdRange<EndpointId> hosts;
  IdRange<EndpointId> aggregation_nodes;
  std::uint32_t first_socket = 0;
  std::uint32_t piece = 0;  // switches that cables connect share a piece
  IdRange<EndpointId> routers{};
};

struct Channel {
  SwitchId from{};
  SwitchId to{};
  ChannelId reverse{};
  Port from_port = 0;
  Port to_port = 0;
  LinkSpeed speed;

  bool is_loopback() const { return from == to; }
};

struct Endpoint {
  EndpointKind kind = EndpointKind::host;
  Port node_port = 0;
  Port switch_port = 0;
  LinkSpeed speed;
  NodeId node{};
  SwitchId at{};
  Address address;
  IdRange<TargetId> targets;
};

// What a switch port leads to: a channel, an endpoint or nothing.
struct Socket {
  ChannelId channel = no_id<ChannelId>;
  EndpointId endpoint = no_id<EndpointId>;

  bool connected() const { return channel != no_id<ChannelId> || endpoint != no_id<EndpointId>; }
};

struct Fabric {
  IdVector<NodeId, Node> nodes;  // switches first: node i is switch i
  IdVector<SwitchId, Switch> switches;
  IdVector<ChannelId, Channel> channels;
  IdVector<EndpointId, Endpoint> endpoints;
  IdVector<TargetId, EndpointId> owner;
  std::vector<Socket> sockets;
  // Copies of what the innermost loops read, packed so that they stay in the cache.
  IdVector<ChannelId, SwitchId> heads;     // Channel::to
  IdVector<ChannelId, Port> exit_ports;    // Channel::from_port
  std::vector<ChannelId> socket_channels;  // Socket::channel
  std::uint32_t host_count = 0;
  std::uint32_t aggregation_node_count = 0;
  std::uint32_t piece_count = 0;
  bool has_lids = true;  // false if it needs more than a subnet has; it can then be simulated but not routed
  std::vector<std::string> warnings;
  std::uint32_t router_count = 0;
  std::vector<std::uint8_t> socket_vls{};           // Cable::vls
  IdVector<ChannelId, std::uint8_t> hop_weights{};  // how many hops each channel counts as; empty if all count as one
  std::string spec{};                               // that it was generated from, which then fixes its shape

  IdRange<EndpointId> hosts() const { return id_range<EndpointId>(0, host_count); }
  bool is_host(EndpointId id) const { return raw(id) < host_count; }
  std::size_t link_count() const { return channels.size() / 2 + host_count + aggregation_node_count + router_count; }
  const Node& node(SwitchId id) const { return nodes[switches[id].node]; }
  IdRange<ChannelId> leaving(SwitchId id) const { return switches[id].channels; }
  SwitchId home(TargetId id) const { return endpoints[owner[id]].at; }

  // Any port number may be asked for, since tables from outside hold any.
  Socket socket(SwitchId id, Port port) const {
    return port <= switches[id].port_count ? sockets[switches[id].first_socket + port] : Socket{};
  }

  ChannelId channel_at(SwitchId id, Port port) const {
    return port <= switches[id].port_count ? socket_channels[switches[id].first_socket + port] : no_id<ChannelId>;
  }

  // The data VLs of the cable in one of the switch's ports; 0 if unknown.
  unsigned vls_at(SwitchId id, Port port) const { return socket_vls[switches[id].first_socket + port]; }

  Lid lid(TargetId id) const {
    const Endpoint& endpoint = endpoints[owner[id]];
    return static_cast<Lid>(endpoint.address.lid + raw(id) - raw(endpoint.targets.first));
  }
};

// Expects ports within range and used once, and distinct GUIDs. Gives LIDs to ports whose own are missing or unusable.
// Throws InputError if there is no switch.
Fabric build_fabric(Cabling cabling);

// The parts list again, to change and rebuild. Node ids are the fabric's.
Cabling cabling_of(const Fabric& fabric);

// Throws InputError unless the fabric fits in one subnet's LIDs.
void require_lids(const Fabric& fabric);

// The target that each LID belongs to, or no_id, for every 16-bit value.
std::vector<TargetId> targets_by_lid(const Fabric& fabric);

std::unordered_map<Guid, EndpointId> endpoints_by_guid(const Fabric& fabric);

// The switch with this node GUID, or no_id.
SwitchId find_switch(const Fabric& fabric, Guid guid);

// The fewest data VLs that any cable between switches is known to carry, or `most` if that is fewer.
unsigned vls_between_switches(const Fabric& fabric, unsigned most);

// Port 0, then each port that has a cable.
std::vector<Port> connected_ports(const Fabric& fabric, SwitchId at);

// A name that identifies the thing in a message: `"leaf 3" (0x0002c90300a1b2c0)`.
std::string describe(const Fabric& fabric, SwitchId id);
std::string describe(const Fabric& fabric, EndpointId id);

}  // namespace weft
