#pragma once

// Adapters describe themselves as "server adapter", and sites name their servers in the order of the racks.

#include <string_view>

#include <weft/fabric.hpp>

namespace weft {

// The first word of the host's description.
std::string_view server_of(const Fabric& fabric, EndpointId host);

// "leaf3" for a managed switch's "MF0;leaf3:MQM8700/U1", else the description's first word.
std::string_view own_name(const Node& node);
// Without the domain.
inline std::string_view short_name(std::string_view name) { return name.substr(0, name.find('.')); }

// The hosts whose description matches a regular expression, or all if it is empty: by server, then by description, with
// node9 before node10. Throws InputError if the expression is malformed or matches none.
std::vector<EndpointId> ports_in_name_order(const Fabric& fabric, const std::string& pattern);

}  // namespace weft
