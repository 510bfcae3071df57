#pragma once

// The switches, hosts and cables of one subnet: first as a parts list, then frozen as a `Fabric`.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <weft/basics.hpp>

namespace weft {

// InfiniBand's generations, slowest first.
enum class Signalling : std::uint8_t { unknown, sdr, ddr, qdr, fdr10, fdr, edr, hdr, ndr, xdr };

struct LinkSpeed {
  std::uint8_t width = 4;
  Signalling signalling = Signalling::unknown;

  bool known() const { return signalling != Signalling::unknown; }
  bool operator==(const LinkSpeed&) const = default;
};

// The data rate after line coding; 0 if unknown.
double gigabits_per_second(LinkSpeed speed);

// "4xHDR", as ibnetdiscover writes it.
std::string to_string(LinkSpeed speed);
std::optional<LinkSpeed> parse_link_speed(std::string_view text);

// From PortInfo's bit masks, taking the highest bit of each. An extended speed overrides the base one.
LinkSpeed link_speed_from_masks(unsigned width_mask, unsigned speed_mask, unsigned extended_speed_mask);

// From one lane's rate on the wire, in Gb/s, as tools print it.
Signalling signalling_at(double gigabits);

// A fabric as a parts list. Readers, generators and the plugin fill one in; `build_fabric` freezes it.

using Guid = std::uint64_t;
using Lid = std::uint16_t;
using Port = std::uint8_t;

inline constexpr Lid highest_lid = 0xbfff;
inline constexpr Port highest_port = 254;
inline constexpr unsigned highest_lmc = 7;

enum class NodeId : std::uint32_t {};
enum class NodeKind : std::uint8_t { switch_node, adapter, router };

// A port that owns the LIDs from `lid` to `lid + 2^lmc - 1`. LID 0 means none.
struct Address {
  Guid port_guid = 0;
  Lid lid = 0;
  std::uint8_t lmc = 0;

  std::uint32_t lid_count() const { return 1U << lmc; }
  bool operator==(const Address&) const = default;
};

// When a switch chooses among the ports of a group. The masks have a bit for each SL.
struct Adaptivity {
  std::uint16_t adaptive_sls = 0;
  std::optional<std::uint16_t> hashed_sls{};  // nothing if the dump does not say that it can hash
  bool self_heals = false;                    // it leaves a failed port for another of the group, on any SL

  std::uint16_t sls() const { return self_heals ? UINT16_MAX : adaptive_sls | hashed_sls.value_or(0); }
};

struct Node {
  NodeKind kind = NodeKind::switch_node;
  Guid guid = 0;
  std::string name;
  Port port_count = 0;
  Address port0{};  // switches only
  bool enhanced_port0 = false;
  Guid system_guid = 0;
  std::uint32_t vendor = 0;
  std::uint16_t device = 0;
  std::vector<std::string> port_labels{};  // by port number: what the front panel says, where that is not the number
  std::optional<Adaptivity> adaptivity{};  // of a switch whose dump tells
  std::vector<std::pair<Port, LinkSpeed>> could_be{};  // links that both ends would let run faster, if the dump tells
  std::string rack{};                                  // from a cabling plan
  std::string height{};                                // in that rack

  bool is_switch() const { return kind == NodeKind::switch_node; }
  std::string_view label(Port port) const { return port < port_labels.size() ? port_labels[port] : std::string_view(); }
  void set_label(Port port, std::string_view text);
};

// "0x0002c90300a1b2c0".
std::string guid_text(Guid guid);
// "1/4/1 (7)" for a port with a label, else "7".
std::string port_text(const Node& node, Port port);

struct Plug {
  NodeId node{};
  Port port = 0;
  Address address{};  // adapters and routers only
};

struct Cable {
  std::array<Plug, 2> ends;
  LinkSpeed speed{};
  std::uint8_t vls = 0;  // the data VLs that it can carry; 0 if unknown
};

// VLCap and OperationalVLs are codes: 1 to 5 stand for 1, 2, 4, 8 and 15 VLs. Any other gives 0.
constexpr std::uint8_t vls_of_code(unsigned code) {
  return code == 0 || code > 5 ? 0 : static_cast<std::uint8_t>(code == 5 ? 15 : 1U << (code - 1));
}

struct Cabling {
  IdVector<NodeId, Node> nodes;
  std::vector<Cable> cables;
  std::vector<std::string> warnings;
  std::size_t inactive_cables = 0;  // that were up, and carried no data yet
};

// An InfiniBand subnet in flat arrays. Ids follow GUID order, so the order of a file's records never shows in a result.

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
  // An XDR port is an endpoint in each of several planes, all with the same LIDs. Each names the one before it,
  // and the first names the last.
  EndpointId next_plane = no_id<EndpointId>;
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
  std::uint32_t router_count = 0;
  std::uint32_t piece_count = 0;
  std::uint32_t plane_count = 1;  // above 1, the pieces are planes, and most hosts are in each
  bool has_lids = true;           // false if it needs more than a subnet has; it can then be simulated but not routed
  std::vector<std::string> warnings;
  std::size_t inactive_cables = 0;
  std::vector<std::uint8_t> socket_vls{};           // Cable::vls
  IdVector<ChannelId, std::uint8_t> hop_weights{};  // how many hops each channel counts as; empty if all count as one
  std::string spec{};                               // that it was generated from, which then fixes its shape

  IdRange<EndpointId> hosts() const { return id_range<EndpointId>(0, host_count); }
  bool is_in_pieces() const { return piece_count > plane_count; }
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

// Throws InputError if it has none, since that is what many dumps look like when they are cut short.
void require_hosts(const Fabric& fabric);

// The target that each LID belongs to, or no_id, for every 16-bit value.
std::vector<TargetId> targets_by_lid(const Fabric& fabric);
// What the target's LID stands for in a switch's plane. no_id stays no_id.
TargetId in_plane_of(const Fabric& fabric, SwitchId at, TargetId target);
// A port of several planes counts once.
std::size_t whole_hosts(const Fabric& fabric);

std::unordered_map<Guid, EndpointId> endpoints_by_guid(const Fabric& fabric);

// The switch with this node GUID, or no_id.
SwitchId find_switch(const Fabric& fabric, Guid guid);

// The fewest data VLs that any cable between switches is known to carry, or `most` if that is fewer.
unsigned vls_between_switches(const Fabric& fabric, unsigned most);

// Port 0, then each port that has a cable.
std::vector<Port> connected_ports(const Fabric& fabric, SwitchId at);

// The other end of the cable in a switch's port, which must have one.
Plug far_plug(const Fabric& fabric, SwitchId at, Port port);

// A name that identifies the thing in a message: `"leaf 3" (0x0002c90300a1b2c0)`.
std::string describe(const Fabric& fabric, SwitchId id);
std::string describe(const Fabric& fabric, EndpointId id);

// `NAME` or `NAME:PORT`, where the port is a number or a label. Port 0 stands for the whole switch; any other must have
// a cable. A host's name stands for the switch ports that it is plugged into.
struct SwitchPort {
  SwitchId at;
  Port port;
};
std::vector<SwitchPort> switch_ports_named(const Fabric& fabric, std::string_view text);
SwitchPort switch_port_named(const Fabric& fabric, std::string_view text);

}  // namespace weft
