// Finds switches and hosts by the names that users give them.

#include "fabric/names.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include <map>

#include <utility>
#include <weft/text.hpp>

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

bool is_pattern(std::string_view name) { return name.find_first_of("*?") != std::string_view::npos; }

bool fits(std::string_view pattern, std::string_view name) {
  return fnmatch(std::string(pattern).c_str(), std::string(name).c_str(), FNM_CASEFOLD) == 0;
}

// "; the nearest are 'a', 'b', 'c'".
std::string nearest_to(std::string_view given, const std::set<std::string_view>& names) {
  constexpr std::size_t most_shown = 3;
  constexpr std::size_t longest = 64;
  std::vector<std::pair<std::size_t, std::string_view>> ranked;
  ranked.reserve(names.size());
  for (std::string_view name : names)
    ranked.emplace_back(edit_distance(given.substr(0, longest), name.substr(0, longest)), name);
  std::ranges::sort(ranked);
  std::vector<std::string> shown;
  for (const auto& [distance, name] : std::span(ranked).first(std::min(most_shown, ranked.size())))
    shown.push_back(excerpt(name));
  return shown.empty() ? "" : fmt::format("; the nearest {} {}", shown.size() == 1 ? "is" : "are", join(shown));
}

std::vector<SwitchId> find_switches(const Fabric& fabric, std::string_view name) {
  const auto number = name.starts_with("S-") ? parse_integer<Guid>(name.substr(2), 16) : parse_number(name);
  const std::string lower = in_lower_case(name);
  const std::array<std::function<bool(const Node&)>, 5> tests{
      [&](const Node& node) { return node.name == name; },
      [&](const Node& node) {
        return number && *number != 0 &&
               (node.guid == number || node.port0.port_guid == number || node.port0.lid == number);
      },
      [&](const Node& node) { return own_name(node) == name; },
      [&](const Node& node) { return in_lower_case(node.name) == lower || in_lower_case(own_name(node)) == lower; },
      [&](const Node& node) { return is_pattern(name) && (fits(name, node.name) || fits(name, own_name(node))); }};
  for (const auto& test : tests) {
    std::vector<SwitchId> found = fabric.switches.ids().to_vector();
    std::erase_if(found, [&](SwitchId at) { return !test(fabric.node(at)); });
    if (found.size() > 1 && &test != &tests.back())
      throw InputError(fmt::format("several switches are called {}: give the GUID", excerpt(name)));
    if (!found.empty()) return found;
  }
  return {};
}

std::vector<SwitchPort> plugs_of_hosts(const Fabric& fabric, std::string_view name,
                                       std::optional<std::uint64_t> port) try {
  std::vector<SwitchPort> plugs;
  for (const std::vector<EndpointId>& server : HostIndex(fabric).servers_named(name)) {
    for (EndpointId host : server) {
      const Endpoint& end = fabric.endpoints[host];
      if (!port || port == end.node_port) plugs.push_back({end.at, end.switch_port});
    }
  }
  return plugs;
} catch (const InputError&) {
  return {};
}

template <class Thing>
Thing the_only(const std::vector<Thing>& things, std::string_view name) {
  if (things.size() == 1) return things.front();
  throw InputError(
      fmt::format("{} stands for {} ports or switches, and only one can be meant here", excerpt(name), things.size()));
}

}  // namespace

std::vector<SwitchId> switches_named(const Fabric& fabric, std::string_view name) {
  std::vector<SwitchId> found = find_switches(fabric, name);
  if (!found.empty()) return found;
  std::set<std::string_view> names;
  for (SwitchId at : fabric.switches.ids()) {
    const Node& node = fabric.node(at);
    names.insert(node.name.starts_with("MF0;") ? own_name(node) : node.name);
  }
  throw InputError(fmt::format("no switch has the name or GUID {}{}", excerpt(name),
                               parse_number(name) ? ", or that LID" : nearest_to(name, names)));
}

SwitchId switch_named(const Fabric& fabric, std::string_view name) {
  return the_only(switches_named(fabric, name), name);
}

std::vector<SwitchPort> switch_ports_named(const Fabric& fabric, std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const std::string_view last = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  const auto number = parse_integer<std::uint64_t>(last);
  // A managed switch has a colon in its description.
  const bool has_port = number || (!last.empty() && std::isdigit(static_cast<unsigned char>(last.front())) != 0 &&
                                   find_switches(fabric, text).empty());
  const std::string_view name = has_port ? text.substr(0, colon) : text;
  std::vector<SwitchPort> places =
      find_switches(fabric, name).empty() ? plugs_of_hosts(fabric, name, number) : std::vector<SwitchPort>{};
  if (!places.empty()) return places;
  for (SwitchId at : switches_named(fabric, name)) {
    const std::vector<std::string>& labels = fabric.node(at).port_labels;
    const auto labelled = std::ranges::find(labels, last);
    const std::uint64_t port =
        !has_port ? 0 : number.value_or(labelled == labels.end() ? 0 : labelled - labels.begin());
    if (has_port && (port == 0 || port > highest_port || !fabric.socket(at, static_cast<Port>(port)).connected()))
      throw InputError(fmt::format("switch {} has no cable in port {}", describe(fabric, at), printable(last)));
    places.push_back({at, static_cast<Port>(port)});
  }
  return places;
}

SwitchPort switch_port_named(const Fabric& fabric, std::string_view text) {
  return the_only(switch_ports_named(fabric, text), text);
}

std::string host_list(const std::vector<std::string>& names) {
  // By the text before the last number, and that number's width.
  std::map<std::pair<std::string, std::size_t>, std::set<std::uint32_t>> families;
  for (const std::string& name : names) {
    constexpr std::size_t most_digits = 9;
    const std::size_t digits = name.size() - (name.find_last_not_of("0123456789") + 1);
    const std::size_t width = digits > most_digits ? 0 : digits;
    const std::size_t stem = name.size() - width;
    families[{name.substr(0, stem), width}].insert(parse_integer<std::uint32_t>(name.substr(stem)).value_or(0));
  }
  std::vector<std::string> items;
  for (const auto& [family, numbers] : families) {
    const auto& [stem, width] = family;
    std::vector<std::string> ranges;
    for (auto first = numbers.begin(); width > 0 && first != numbers.end();) {
      std::uint32_t last = *first;
      while (numbers.contains(last + 1)) ++last;
      ranges.push_back(fmt::format("{:0{}}", *first, width) +
                       (last == *first ? "" : fmt::format("-{:0{}}", last, width)));
      first = numbers.upper_bound(last);
    }
    items.push_back(numbers.size() == 1 ? stem + join(ranges) : fmt::format("{}[{}]", stem, join(ranges, ",")));
  }
  return join(items, ",");
}

std::string host_names(const Fabric& fabric, const std::vector<EndpointId>& hosts, std::size_t most) {
  std::vector<std::string> names;
  for (EndpointId host : std::span(hosts).first(std::min(hosts.size(), most))) names.push_back(describe(fabric, host));
  return join(names) + (hosts.size() > most ? fmt::format(" and {} more", grouped(hosts.size() - most)) : "");
}

std::vector<EndpointId> hosts_apart(const Fabric& fabric) {
  if (!fabric.is_in_pieces()) return {};
  std::vector<std::size_t> counts(fabric.piece_count);
  for (const Switch& each : fabric.switches) counts[each.piece] += each.hosts.size();
  const auto largest = std::ranges::max_element(counts) - counts.begin();
  std::vector<EndpointId> hosts = fabric.hosts().to_vector();
  std::erase_if(hosts, [&](EndpointId host) {
    return std::cmp_equal(fabric.switches[fabric.endpoints[host].at].piece, largest);
  });
  return hosts;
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
  for (EndpointId host : fabric.hosts())
    descriptions_.add(in_lower_case(fabric.nodes[fabric.endpoints[host].node].name));
  std::ranges::sort(by_description_, {},
                    [&](EndpointId id) { return std::tuple(description(id), fabric.endpoints[id].node_port, id); });
  for (EndpointId host : fabric.hosts()) {
    const Address& address = fabric.endpoints[host].address;
    if (address.lid != 0) by_number_.emplace(address.lid, host);
  }
  for (EndpointId host : fabric.hosts()) by_number_.emplace(fabric.endpoints[host].address.port_guid, host);
  for (EndpointId host : fabric.hosts()) by_number_.emplace(fabric.nodes[fabric.endpoints[host].node].guid, host);
}

std::vector<EndpointId> HostIndex::described_as(std::string_view given, char next) const {
  const std::string start = in_lower_case(given);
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
  if (ports.empty()) {
    std::set<std::string_view> names;
    for (EndpointId host : by_description_) names.insert(server_of(fabric_, host));
    throw InputError(
        fmt::format("no host's description starts with the word {}{}", excerpt(server), nearest_to(server, names)));
  }
  std::erase_if(ports, [&](EndpointId id) {
    return !fits(adapters, trim(description(id).substr(exact ? server.size() : first_word(id).size())));
  });
  sort_by_rail(fabric_, ports);
  if (ports.empty()) throw InputError(fmt::format("no adapter of {} matches {}", excerpt(server), excerpt(adapters)));
  return ports;
}

std::vector<std::vector<EndpointId>> HostIndex::servers_named(std::string_view name,
                                                              const std::string& adapters) const {
  if (const std::optional<Guid> number = parse_number(name); number && described_as(name, ' ').empty()) {
    const auto found = by_number_.find(*number);
    if (found != by_number_.end()) return {{found->second}};
    throw InputError(*number <= UINT16_MAX ? fmt::format("no host has the base LID {}", *number)
                                           : "no host has the GUID " + guid_text(*number));
  }
  if (!is_pattern(name)) return {ports_of(name, adapters)};
  std::vector<EndpointId> ports = ports_in_name_order(fabric_, "");
  std::erase_if(ports, [&](EndpointId host) {
    const std::string_view server = server_of(fabric_, host);
    const std::string_view whole = trim(description(host));
    return !(fits(name, server) || fits(name, short_name(server)) || fits(name, whole)) ||
           !fits(adapters, trim(whole.substr(server.size())));
  });
  if (ports.empty()) throw InputError(fmt::format("no host's description matches {}", excerpt(name)));
  return by_server(fabric_, ports);
}

EndpointId HostIndex::host_named(std::string_view name) const {
  // In a list of flows, a number is always a LID or a GUID.
  if (const auto found = by_number_.find(parse_number(name).value_or(0)); found != by_number_.end())
    return found->second;
  std::vector<EndpointId> ports;
  for (const std::vector<EndpointId>& server : servers_named(name))
    ports.insert(ports.end(), server.begin(), server.end());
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
    for (std::vector<EndpointId>& ports : index.servers_named(name, adapters)) {
      if (seen.insert(ports.front()).second) servers.push_back(std::move(ports));
    }
  }
  return servers;
}

std::vector<std::vector<EndpointId>> on_even_rails(const Fabric& fabric, std::vector<std::vector<EndpointId>> servers) {
  if (servers.empty()) return servers;
  std::map<std::size_t, std::size_t> counts;
  for (const std::vector<EndpointId>& server : servers) ++counts[server.size()];
  const std::size_t rails =
      std::ranges::max_element(counts, {}, [](const auto& each) { return std::pair(each.second, each.first); })->first;
  const std::vector<EndpointId> usual = *std::ranges::find(servers, rails, &std::vector<EndpointId>::size);
  const auto adapter_of = [&](EndpointId port) {
    return std::string_view(fabric.nodes[fabric.endpoints[port].node].name).substr(server_of(fabric, port).size());
  };
  for (std::vector<EndpointId>& server : servers) {
    if (server.size() == rails) continue;
    std::vector<EndpointId> even(rails, no_id<EndpointId>);
    std::vector<EndpointId> unnamed;
    for (EndpointId port : server) {
      const auto rail =
          static_cast<std::size_t>(std::ranges::find(usual, adapter_of(port), adapter_of) - usual.begin());
      rail < rails&& even[rail] == no_id<EndpointId> ? void(even[rail] = port) : unnamed.push_back(port);
    }
    unnamed.insert(unnamed.end(), server.begin(), server.end());
    for (std::size_t next = 0; EndpointId & port : even)
      port = port == no_id<EndpointId> ? unnamed[next++ % unnamed.size()] : port;
    server = std::move(even);
  }
  return servers;
}

}  // namespace weft
