#pragma once

#include <weft/fabric.hpp>

namespace weft {

// The first word of the host's description.
std::string_view server_of(const Fabric& fabric, EndpointId host);

// The runs of ports that have one server, whose name has no case.
std::vector<std::vector<EndpointId>> by_server(const Fabric& fabric, const std::vector<EndpointId>& ports);
// False if the description starts with no host name, as when an adapter still has its maker's, or was named before its
// server was.
bool has_own_name(const Node& node);
// SHARP's in-switch reduction units show up as adapters, told apart only by their description.
inline bool is_aggregation_node(const Node& node) { return node.name.find("Aggregation Node") != std::string::npos; }
// Such as "B16D0F0/0/0/1": the bus, device and function of an adapter.
bool is_pci_label(std::string_view label);

// "leaf3" for a managed switch's "MF0;leaf3:MQM8700/U1", else the description's first word.
std::string_view own_name(const Node& node);
// Without the domain.
inline std::string_view short_name(std::string_view name) { return name.substr(0, name.find('.')); }

// By server, then by PCI label where the dump has those, then by description, with node9 before node10.
void sort_by_rail(const Fabric& fabric, std::vector<EndpointId>& ports);
// In that order, the hosts whose description matches a regular expression, or all if it is empty. Throws InputError if
// the expression is malformed or matches none.
std::vector<EndpointId> ports_in_name_order(const Fabric& fabric, const std::string& pattern);

// By description, the host name in a managed switch's description, LID, GUID, or a pattern with * and ?.
// Throws InputError, with the nearest names, if there is none. Only a pattern may stand for several.
std::vector<SwitchId> switches_named(const Fabric& fabric, std::string_view name);
// The same for exactly one.
SwitchId switch_named(const Fabric& fabric, std::string_view name);

// Expands a Slurm host list, such as `gpu[01-04,09]-a,login`. Throws InputError past `most` names.
std::vector<std::string> expand_host_list(std::string_view list, std::size_t most);

// The other way round.
std::string host_list(const std::vector<std::string>& names);

// The descriptions of the first `most`, for a message.
std::string host_names(const Fabric& fabric, const std::vector<EndpointId>& hosts, std::size_t most);
// Those outside the piece with the most hosts.
std::vector<EndpointId> hosts_apart(const Fabric& fabric);

// Adapters describe themselves as "server adapter", so a server is the first word of a host's description. Its
// name matches in any case, with or without its domain.
class HostIndex {
 public:
  explicit HostIndex(const Fabric& fabric);
  // The server's ports whose adapter's name matches a shell pattern, rail by rail. Throws if there are none.
  std::vector<EndpointId> ports_of(std::string_view server, const std::string& adapters = "*") const;
  // The same for a LID, a GUID or a pattern too, with a list for each server.
  std::vector<std::vector<EndpointId>> servers_named(std::string_view name, const std::string& adapters = "*") const;
  // By whole description, by server if that has one port, or by LID, GUID or pattern. Throws InputError otherwise.
  EndpointId host_named(std::string_view name) const;

 private:
  std::string_view description(EndpointId host) const { return descriptions_[host]; }
  // Those whose description goes on with `next` after `given`. Its end counts as a blank.
  std::vector<EndpointId> described_as(std::string_view given, char next) const;

  const Fabric& fabric_;
  IdVector<EndpointId, std::string> descriptions_;  // in lower case
  std::vector<EndpointId> by_description_;
  std::unordered_map<Guid, EndpointId> by_number_;  // LIDs, then the GUIDs of ports, then those of nodes
};

// The ports of each listed server, in the list's order.
std::vector<std::vector<EndpointId>> select_servers(const Fabric& fabric, std::string_view list,
                                                    const std::string& adapters);

// Gives each server as many ports as most have. An adapter that is missing is told by its name, and one of the server's
// others stands in for it, as it does under NCCL.
std::vector<std::vector<EndpointId>> on_even_rails(const Fabric& fabric, std::vector<std::vector<EndpointId>> servers);

}  // namespace weft
