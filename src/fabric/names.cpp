#include "fabric/names.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include <weft/error.hpp>

#include "support/text.hpp"

namespace weft {
namespace {

[[noreturn]] void fail_host_list(std::string_view item, std::string_view cause) {
  throw InputError(fmt::format("host list {}: {}", excerpt(item), cause));
}

void expand_item(const std::string& prefix, std::string_view rest, std::size_t most, std::vector<std::string>& names) {
  const std::size_t open = rest.find('[');
  const std::size_t close = rest.find(']');
  if (open == close) {
    if (names.size() == most)
      fail_host_list(prefix + std::string(rest), fmt::format("more than {} names", grouped(most)));
    names.push_back(prefix + std::string(rest));
    return;
  }
  if (close == std::string_view::npos || close <= open + 1 || close < open)
    fail_host_list(rest, "expected [FIRST-LAST,...]");
  if (prefix.size() > 256) fail_host_list(prefix, "the name is too long");
  for (std::string_view range : split(rest.substr(open + 1, close - open - 1), ',')) {
    const std::string_view first_text = range.substr(0, range.find('-'));
    const auto first = parse_integer<std::uint32_t>(first_text);
    const auto last = first_text == range ? first : parse_integer<std::uint32_t>(range.substr(first_text.size() + 1));
    if (!first || !last || *last < *first) fail_host_list(rest, excerpt(range) + " is not a range of numbers");
    for (std::uint64_t number = *first; number <= *last; ++number) {
      expand_item(fmt::format("{}{}{:0{}}", prefix, rest.substr(0, open), number, first_text.size()),
                  rest.substr(close + 1), most, names);
    }
  }
}

}  // namespace

SwitchId switch_named(const Fabric& fabric, std::string_view name) {
  const auto guid =
      name.starts_with("0x") || name.starts_with("S-") ? parse_integer<Guid>(name.substr(2), 16) : std::nullopt;
  SwitchId found = guid ? find_switch(fabric, *guid) : no_id<SwitchId>;
  if (found != no_id<SwitchId>) return found;
  for (SwitchId at : fabric.switches.ids()) {
    if (fabric.node(at).name != name) continue;
    if (found != no_id<SwitchId>)
      throw InputError(fmt::format("several switches are called {}: give the GUID", excerpt(name)));
    found = at;
  }
  if (found == no_id<SwitchId>) throw InputError(fmt::format("no switch has the name or GUID {}", excerpt(name)));
  return found;
}

SwitchPort switch_port_named(const Fabric& fabric, std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const auto port =
      colon == std::string_view::npos ? std::nullopt : parse_integer<std::uint64_t>(text.substr(colon + 1));
  if (!port) return {switch_named(fabric, text), 0};
  const SwitchId at = switch_named(fabric, text.substr(0, colon));
  if (*port == 0 || *port > highest_port || !fabric.socket(at, static_cast<Port>(*port)).connected()) {
    throw InputError(fmt::format("switch {} has no cable in port {}", describe(fabric, at), *port));
  }
  return {at, static_cast<Port>(*port)};
}

std::vector<std::string> expand_host_list(std::string_view list, std::size_t most) {
  std::vector<std::string> names;
  bool in_brackets = false;
  for (std::size_t start = 0, i = 0; i <= list.size(); ++i) {
    if (i < list.size()) in_brackets = list[i] == '[' || (in_brackets && list[i] != ']');
    if (i < list.size() && (in_brackets || std::string_view(", \t\r\n").find(list[i]) == std::string_view::npos))
      continue;
    if (i > start) expand_item("", list.substr(start, i - start), most, names);
    start = i + 1;
  }
  if (names.empty()) fail_host_list(list, "it names no host");
  return names;
}

HostIndex::HostIndex(const Fabric& fabric) : fabric_(fabric), by_description_(fabric.hosts().to_vector()) {
  const auto key = [&](EndpointId id) { return std::tuple(description(id), fabric.endpoints[id].node_port, id); };
  std::sort(by_description_.begin(), by_description_.end(),
            [&](EndpointId a, EndpointId b) { return key(a) < key(b); });
  for (EndpointId host : fabric.hosts()) {
    const Address& address = fabric.endpoints[host].address;
    if (address.lid != 0) by_number_.emplace(address.lid, host);
  }
  for (EndpointId host : fabric.hosts()) by_number_.emplace(fabric.endpoints[host].address.port_guid, host);
  for (EndpointId host : fabric.hosts()) by_number_.emplace(fabric.nodes[fabric.endpoints[host].node].guid, host);
}

std::vector<EndpointId> HostIndex::described_as(std::string_view start, char next) const {
  std::vector<EndpointId> found;
  auto host = std::partition_point(by_description_.begin(), by_description_.end(),
                                   [&](EndpointId id) { return description(id) < start; });
  for (; host != by_description_.end() && description(*host).starts_with(start); ++host) {
    const std::string_view rest = description(*host).substr(start.size());
    if (rest.empty() ? next == ' ' : rest.front() == next) found.push_back(*host);
  }
  return found;
}

std::vector<EndpointId> HostIndex::ports_of(std::string_view server, const std::string& adapters) const {
  const auto first_word = [&](EndpointId id) { return description(id).substr(0, description(id).find(' ')); };
  std::vector<EndpointId> ports = described_as(server, ' ');
  const bool exact = !ports.empty();
  if (ports.empty()) ports = described_as(server, '.');
  if (!ports.empty() && first_word(ports.front()) != first_word(ports.back())) {
    throw InputError(fmt::format("{} could be {} or {}: give the domain", excerpt(server),
                                 excerpt(first_word(ports.front())), excerpt(first_word(ports.back()))));
  }
  if (ports.empty()) ports = described_as(server.substr(0, server.find('.')), ' ');
  if (ports.empty()) throw InputError(fmt::format("no host's description starts with the word {}", excerpt(server)));
  std::erase_if(ports, [&](EndpointId id) {
    const std::string adapter(trim(description(id).substr(exact ? server.size() : first_word(id).size())));
    return fnmatch(adapters.c_str(), adapter.c_str(), 0) != 0;
  });
  if (ports.empty()) throw InputError(fmt::format("no adapter of {} matches {}", excerpt(server), excerpt(adapters)));
  return ports;
}

EndpointId HostIndex::host_named(std::string_view name) const {
  const bool is_hex = name.starts_with("0x");
  if (const auto number = parse_integer<Guid>(name.substr(is_hex ? 2 : 0), is_hex ? 16 : 10)) {
    const auto found = by_number_.find(*number);
    if (found == by_number_.end())
      throw InputError(*number <= UINT16_MAX ? fmt::format("no host has the base LID {}", *number)
                                             : fmt::format("no host has the GUID 0x{:016x}", *number));
    return found->second;
  }
  const std::vector<EndpointId> ports = ports_of(name);
  if (ports.size() > 1)
    throw InputError(fmt::format("{} has {} ports: give a whole description or a LID", excerpt(name), ports.size()));
  return ports.front();
}

std::vector<std::vector<EndpointId>> select_servers(const Fabric& fabric, std::string_view list,
                                                    const std::string& adapters) {
  const HostIndex index(fabric);
  std::vector<std::vector<EndpointId>> servers;
  std::set<EndpointId> seen;
  for (const std::string& name : expand_host_list(list, 1U << 20U)) {
    std::vector<EndpointId> ports = index.ports_of(name, adapters);
    if (seen.insert(ports.front()).second) servers.push_back(std::move(ports));
  }
  return servers;
}

}  // namespace weft
