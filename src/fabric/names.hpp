#pragma once

// Finds switches and hosts by the names that users give them.

#include <string_view>
#include <vector>

#include <weft/fabric.hpp>

namespace weft {

// By GUID or description. Throws InputError if no switch, or several, go by that name.
SwitchId switch_named(const Fabric& fabric, std::string_view name);

// `NAME` or `NAME:PORT`. Port 0 stands for the whole switch; any other must have a cable.
struct SwitchPort {
  SwitchId at;
  Port port;
};
SwitchPort switch_port_named(const Fabric& fabric, std::string_view text);

// Expands a Slurm host list, such as `gpu[01-04,09]-a,login`. Throws InputError past `most` names.
std::vector<std::string> expand_host_list(std::string_view list, std::size_t most);

// Adapters describe themselves as "server adapter", so a server is the first word of a host's description. Its
// name matches with or without its domain.
class HostIndex {
 public:
  explicit HostIndex(const Fabric& fabric);
  // The server's ports whose adapter's name matches a shell pattern, in order of description. Throws if there are none.
  std::vector<EndpointId> ports_of(std::string_view server, const std::string& adapters = "*") const;
  // By whole description, by server if that has one port, or by LID or GUID. Throws InputError otherwise.
  EndpointId host_named(std::string_view name) const;

 private:
  std::string_view description(EndpointId host) const { return fabric_.nodes[fabric_.endpoints[host].node].name; }
  // Those whose description goes on with `next` after `start`. Its end counts as a blank.
  std::vector<EndpointId> described_as(std::string_view start, char next) const;

  const Fabric& fabric_;
  std::vector<EndpointId> by_description_;
  std::unordered_map<Guid, EndpointId> by_number_;  // LIDs, then the GUIDs of ports, then those of nodes
};

// The ports of each listed server, in the list's order.
std::vector<std::vector<EndpointId>> select_servers(const Fabric& fabric, std::string_view list,
                                                    const std::string& adapters);

}  // namespace weft
