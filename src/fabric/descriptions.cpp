// Adapters describe themselves as "server adapter", and sites name their servers in the order of the racks.

#include "fabric/names.hpp"

#include <fmt/core.h>
#include <regex.h>

#include <algorithm>
#include <memory>

#include <weft/text.hpp>

namespace weft {
namespace {

std::string_view description_of(const Fabric& fabric, EndpointId host) {
  return trim(fabric.nodes[fabric.endpoints[host].node].name);
}

// Sorts node9 before node10: each number stands without its zeros, behind its length.
std::string natural_key(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    const std::size_t digits = std::min(name.size(), name.find_first_not_of("0123456789"));
    const std::size_t zeros = std::min(digits, name.find_first_not_of('0'));
    key += digits == 0 ? std::string(1, name.front())
                       : fmt::format("\x01{:03}{}", digits - zeros, name.substr(zeros, digits - zeros));
    name.remove_prefix(std::max<std::size_t>(digits, 1));
  }
  return key;
}

std::vector<EndpointId> matching(const Fabric& fabric, const std::string& pattern) {
  std::vector<EndpointId> hosts = fabric.hosts().to_vector();
  if (pattern.empty()) return hosts;
  regex_t compiled{};
  if (regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0)
    throw InputError(fmt::format("servers: {} is not a regular expression", excerpt(pattern)));
  const std::unique_ptr<regex_t, void (*)(regex_t*)> owner(&compiled, regfree);
  std::erase_if(hosts, [&](EndpointId host) {
    return regexec(&compiled, std::string(description_of(fabric, host)).c_str(), 0, nullptr, 0) != 0;
  });
  if (hosts.empty()) throw InputError(fmt::format("servers: no host's description matches {}", excerpt(pattern)));
  return hosts;
}

}  // namespace

std::string_view server_of(const Fabric& fabric, EndpointId host) {
  const std::string_view description = description_of(fabric, host);
  return description.substr(0, description.find(' '));
}

std::vector<std::vector<EndpointId>> by_server(const Fabric& fabric, const std::vector<EndpointId>& ports) {
  std::vector<std::vector<EndpointId>> servers;
  std::optional<std::string> last;
  for (EndpointId port : ports) {
    const std::string name = in_lower_case(server_of(fabric, port));
    if (std::exchange(last, name) != name) servers.emplace_back();
    servers.back().push_back(port);
  }
  return servers;
}

bool has_own_name(const Node& node) {
  const std::string_view word = short_name(own_name(node));
  const bool is_makers = !node.name.starts_with("MF0;") && node.name.find("Mellanox Technologies") != std::string::npos;
  return !word.empty() && word != "localhost" && !is_makers;
}

bool is_pci_label(std::string_view label) {
  const std::string_view address = label.substr(0, label.find('/'));
  return address.size() < label.size() && address.find('B') < address.rfind('D') &&
         address.rfind('D') < address.rfind('F') && address.find('F') != std::string_view::npos;
}

// The driver numbers a server's adapters as it finds them, and only the bus says which is which.
void sort_by_rail(const Fabric& fabric, std::vector<EndpointId>& ports) {
  std::vector<std::tuple<std::string, std::string, std::string, std::string, Port, EndpointId>> keys;
  for (EndpointId host : ports) {
    const Endpoint& end = fabric.endpoints[host];
    const std::string server = in_lower_case(server_of(fabric, host));
    const std::string_view label = fabric.nodes[end.node].label(end.node_port);
    keys.emplace_back(natural_key(server), server,
                      is_pci_label(label) ? natural_key(label.substr(0, label.find('/'))) : "",
                      natural_key(description_of(fabric, host).substr(server.size())), end.node_port, host);
  }
  std::ranges::sort(keys);
  std::ranges::transform(keys, ports.begin(), [](const auto& key) { return std::get<EndpointId>(key); });
}

std::vector<EndpointId> ports_in_name_order(const Fabric& fabric, const std::string& pattern) {
  std::vector<EndpointId> ports = matching(fabric, pattern);
  sort_by_rail(fabric, ports);
  return ports;
}

std::string_view own_name(const Node& node) {
  const std::string_view name = trim(node.name);
  if (!name.starts_with("MF0;")) return name.substr(0, name.find(' '));
  return name.substr(0, name.find(':')).substr(4);
}

}  // namespace weft
