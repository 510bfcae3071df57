#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>
#include <span>

#include <weft/demand.hpp>
#include <weft/text.hpp>

#include "fabric/names.hpp"

namespace weft {
namespace {

bool has_word(std::string_view name, std::span<const std::string_view> words) {
  std::string word;
  for (const char each : std::string(short_name(name)) + ' ') {
    if (std::isalpha(static_cast<unsigned char>(each)) != 0) {
      word += static_cast<char>(std::tolower(static_cast<unsigned char>(each)));
    } else if (std::ranges::find(words, std::exchange(word, "")) != words.end()) {
      return true;
    }
  }
  return false;
}

constexpr auto storage_words =
    std::to_array<std::string_view>({"beegfs", "cache", "ceph", "ddn", "gpfs", "io", "lustre", "mds", "nas", "nfs",
                                     "nsd", "oss", "stor", "storage", "vast", "weka"});
constexpr auto management_words = std::to_array<std::string_view>(
    {"adm", "admin", "cufm", "head", "login", "master", "mgmt", "mgt", "opensm", "slurm", "ufm"});

bool is_listed(const Fabric& fabric, EndpointId host, const std::set<Guid>& guids) {
  const Endpoint& end = fabric.endpoints[host];
  return guids.contains(end.address.port_guid) || guids.contains(fabric.nodes[end.node].guid);
}

// Those with the usual number of ports. A server that has lost a rail is drained, so jobs leave it out.
Servers of_usual_width(const Fabric& fabric, const std::vector<EndpointId>& hosts) {
  Servers servers = by_server(fabric, hosts);
  std::map<std::size_t, std::size_t> widths;
  std::pair<std::size_t, std::size_t> usual;
  for (const std::vector<EndpointId>& ports : servers) usual = std::max(usual, {++widths[ports.size()], ports.size()});
  std::erase_if(servers, [&](const std::vector<EndpointId>& ports) { return ports.size() != usual.second; });
  return servers;
}

// Switches that share their first neighbour are one pod, and stay together.
Servers by_cabling(const Fabric& fabric, std::vector<EndpointId> hosts) {
  IdVector<SwitchId, SwitchId> pod(fabric.switches.size(), no_id<SwitchId>);
  for (const Channel& channel : fabric.channels) {
    if (fabric.switches[channel.to].hosts.empty()) pod[channel.from] = std::min(pod[channel.from], channel.to);
  }
  std::ranges::sort(hosts, {}, [&](EndpointId host) {
    const Endpoint& end = fabric.endpoints[host];
    return std::tuple(pod[end.at], end.at, end.switch_port);
  });
  Servers servers;
  for (EndpointId host : hosts) servers.push_back({host});
  return servers;
}

void apply_order(const Fabric& fabric, const ServerRules& rules, Servers& servers) {
  if (rules.order.empty() && rules.order_guids.empty()) return;
  std::map<std::string, std::size_t> by_name;
  for (const std::string& name : rules.order) by_name.emplace(in_lower_case(short_name(name)), by_name.size());
  std::map<Guid, std::size_t> by_guid;
  for (Guid guid : rules.order.empty() ? rules.order_guids : std::vector<Guid>{}) by_guid.emplace(guid, by_guid.size());
  std::ranges::stable_sort(servers, {}, [&](const std::vector<EndpointId>& ports) {
    std::size_t place = SIZE_MAX;
    const auto look_up = [&](const auto& places, const auto& key) {
      if (const auto found = places.find(key); found != places.end()) place = std::min(place, found->second);
    };
    look_up(by_name, in_lower_case(short_name(server_of(fabric, ports.front()))));
    for (EndpointId port : ports) {
      look_up(by_guid, fabric.endpoints[port].address.port_guid);
      look_up(by_guid, fabric.nodes[fabric.endpoints[port].node].guid);
    }
    return place;
  });
}

}  // namespace

Roles roles_of(const Fabric& fabric, const ServerRules& rules) {
  const std::set<Guid> compute_guids(rules.compute_guids.begin(), rules.compute_guids.end());
  const std::set<Guid> storage_guids(rules.storage_guids.begin(), rules.storage_guids.end());
  std::set<std::string> listed;
  for (const std::string& name : rules.order) listed.insert(in_lower_case(short_name(name)));
  const bool stated = !rules.pattern.empty() || !listed.empty() || !compute_guids.empty();
  const auto stores = [&](EndpointId host) {
    return is_listed(fabric, host, storage_guids) || has_word(server_of(fabric, host), storage_words);
  };
  const auto manages = [&](EndpointId host) { return has_word(server_of(fabric, host), management_words); };

  std::vector<EndpointId> candidates = ports_in_name_order(fabric, rules.pattern);
  std::erase_if(candidates, [&](EndpointId host) {
    if (!stated) return stores(host) || manages(host);
    return is_listed(fabric, host, storage_guids) ||
           (!compute_guids.empty() && !is_listed(fabric, host, compute_guids)) ||
           (!listed.empty() && !listed.contains(in_lower_case(short_name(server_of(fabric, host)))));
  });
  if (stated && candidates.empty()) throw InputError("none of the stated compute servers is on this fabric");

  Roles roles{of_usual_width(fabric, candidates)};
  // Adapters that nobody has named all carry their maker's text. No server has this many.
  constexpr std::size_t most_rails = 32;
  const std::size_t rails = roles.compute.empty() ? 0 : roles.compute.front().size();
  roles.named =
      roles.compute.size() > 1 && rails <= most_rails && 2 * roles.compute.size() * rails >= candidates.size();
  if (!roles.named) roles.compute = by_cabling(fabric, candidates);
  apply_order(fabric, rules, roles.compute);

  IdVector<EndpointId, bool> computes(fabric.host_count);
  for (const std::vector<EndpointId>& server : roles.compute) {
    for (EndpointId port : server) computes[port] = true;
  }
  for (EndpointId host : fabric.hosts()) {
    if (!computes[host])
      (stores(host) ? roles.storage : manages(host) ? roles.management : roles.other).push_back(host);
  }
  return roles;
}

}  // namespace weft
