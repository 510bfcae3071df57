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

std::vector<EndpointId> ports_in_name_order(const Fabric& fabric, const std::string& pattern) {
  std::vector<std::tuple<std::string, std::string_view, std::string, Port, EndpointId>> keys;
  for (EndpointId host : matching(fabric, pattern)) {
    const std::string_view server = server_of(fabric, host);
    keys.emplace_back(natural_key(server), server, natural_key(description_of(fabric, host).substr(server.size())),
                      fabric.endpoints[host].node_port, host);
  }
  std::ranges::sort(keys);
  std::vector<EndpointId> ports;
  ports.reserve(keys.size());
  for (const auto& key : keys) ports.push_back(std::get<EndpointId>(key));
  return ports;
}

std::string_view own_name(const Node& node) {
  const std::string_view name = trim(node.name);
  if (!name.starts_with("MF0;")) return name.substr(0, name.find(' '));
  return name.substr(0, name.find(':')).substr(4);
}

}  // namespace weft
