// Slurm's model is a plain tree with each server under one leaf. So a server goes to the leaf of its first rail, and
// switches that join the same parts of the fabric count as one.
#include <fmt/format.h>

#include <numeric>
#include <set>

#include "diagnose/patterns.hpp"
#include "fabric/names.hpp"
#include "report/details.hpp"

namespace weft {
namespace {

// Empty if the description does not start with a host name.
std::string slurm_name(const Fabric& fabric, EndpointId host) {
  const std::string_view word = short_name(server_of(fabric, host));
  const bool plain = std::ranges::all_of(
      word, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '-' || letter == '_'; });
  return plain && has_own_name(fabric.nodes[fabric.endpoints[host].node]) ? std::string(word) : "";
}

using ServersByLeaf = std::map<SwitchId, std::vector<std::string>>;

// Every port of a server votes for the first rail's leaf of its unit, which places those with a rail lost or swapped
// too.
ServersByLeaf servers_by_leaf(const Fabric& fabric, const Roles& roles) {
  IdVector<SwitchId, Votes<SwitchId>> unit(fabric.switches.size());
  std::vector<EndpointId> ports;
  for (const std::vector<EndpointId>& server : roles.compute) {
    for (EndpointId port : server) ++unit[fabric.endpoints[port].at][fabric.endpoints[server.front()].at];
    ports.insert(ports.end(), server.begin(), server.end());
  }
  // Those that have lost a whole leaf have no unit yet.
  for (const std::vector<EndpointId>& server : servers_short_of_rails(fabric, roles)) {
    for (EndpointId port : server) {
      if (Votes<SwitchId>& own = unit[fabric.endpoints[port].at]; own.empty())
        ++own[fabric.endpoints[server.front()].at];
    }
  }
  // One that shares no leaf with compute servers is none itself, unless no rails tell.
  const bool has_rails = !roles.compute.empty() && roles.compute.front().size() > 1;
  std::ranges::copy_if(roles.other, std::back_inserter(ports),
                       [&](EndpointId port) { return !has_rails || !unit[fabric.endpoints[port].at].empty(); });
  std::map<std::string, Votes<SwitchId>> votes;
  for (EndpointId port : ports) {
    const SwitchId at = fabric.endpoints[port].at;
    ++votes[slurm_name(fabric, port)][unit[at].empty() ? at : winner(unit[at]).first];
  }
  votes.erase("");
  ServersByLeaf leaves;
  for (const auto& [server, own] : votes) leaves[winner(own).first].push_back(server);
  return leaves;
}

std::string slurm_switch(const Fabric& fabric, SwitchId at) { return fmt::format("sw{:016x}", fabric.node(at).guid); }

// A backslash would continue the line.
std::string name_comment(const Fabric& fabric, SwitchId at) {
  std::string name = fabric.node(at).name;
  std::ranges::replace(name, '\\', '/');
  return fmt::format("# {}\n", name);
}

std::string left_out_comment(const Fabric& fabric, const ServersByLeaf& leaves) {
  std::set<std::string> names;
  for (EndpointId host : fabric.hosts()) names.insert(slurm_name(fabric, host));
  names.erase("");
  for (const auto& [leaf, servers] : leaves) {
    for (const std::string& server : servers) names.erase(server);
  }
  if (names.empty()) return "";
  return "# Left out, as they seem not to compute (--servers states which do): " +
         host_list({names.begin(), names.end()}) + '\n';
}

// For each level above the leaves, the part of the fabric that each switch is in when only the levels up to it count.
std::vector<IdVector<SwitchId, SwitchId>> parts_by_level(const Fabric& fabric, const Shape& shape, const Roles& roles) {
  std::vector<IdVector<SwitchId, SwitchId>> levels;
  IdVector<SwitchId, SwitchId> part;
  for (SwitchId at : fabric.switches.ids()) part.add(at);
  const auto root_of = [&](SwitchId at) {
    while (part[at] != at) at = part[at] = part[part[at]];
    return at;
  };
  const auto join_where = [&](const std::function<bool(const Channel&)>& joins) {
    for (const Channel& channel : fabric.channels) {
      if (joins(channel)) part[root_of(channel.from)] = root_of(channel.to);
    }
    for (SwitchId at : part.ids()) part[at] = root_of(at);
    levels.push_back(part);
  };
  if (shape.kind == ShapeKind::tree) {
    std::set<std::pair<Guid, Port>> miscabled;
    for (const Fault& fault : tree_faults(fabric, shape, roles)) {
      if (fault.kind == FaultKind::miscabled) miscabled.emplace(fault.near.guid, fault.near.port);
    }
    const IdVector<SwitchId, std::uint32_t> level = intended_levels(fabric, shape);
    for (std::uint32_t top = 1; top + 1 < shape.level_count; ++top) {
      join_where([&](const Channel& each) {
        return level[each.to] == top && level[each.from] + 1 == top &&
               !miscabled.contains({fabric.node(each.from).guid, each.from_port});
      });
    }
  } else if (!shape.group.empty()) {
    join_where([&](const Channel& each) { return !shape.is_global(each); });
  }
  join_where([](const Channel&) { return true; });
  return levels;
}

}  // namespace

std::string slurm_topology(const Fabric& fabric, const Shape& shape, const Roles& roles) {
  std::string text = "# topology.conf for topology/tree, written by Weft. Leaves are named after their GUIDs.\n";
  std::map<SwitchId, std::string> tops;
  const ServersByLeaf leaves = servers_by_leaf(fabric, roles);
  text += left_out_comment(fabric, leaves);
  for (const auto& [leaf, servers] : leaves)
    text += fmt::format("{}SwitchName={} Nodes={}\n", name_comment(fabric, leaf),
                        tops[leaf] = slurm_switch(fabric, leaf), host_list(servers));
  unsigned level = 1;
  for (const IdVector<SwitchId, SwitchId>& part : parts_by_level(fabric, shape, roles)) {
    std::map<SwitchId, std::vector<std::string>> children;
    for (const auto& [at, name] : std::exchange(tops, {})) children[part[at]].push_back(name);
    ++level;
    for (const auto& [at, names] : children) {
      const std::string name = names.size() == 1 ? names.front() : fmt::format("level{}-{}", level, tops.size() + 1);
      if (names.size() > 1) text += fmt::format("SwitchName={} Switches={}\n", name, join(names, ","));
      tops[at] = name;
    }
  }
  return text;
}

std::string slurm_blocks(const Fabric& fabric, const Shape& shape, const Roles& roles) {
  const ServersByLeaf leaves = servers_by_leaf(fabric, roles);
  // Slurm joins neighbouring blocks into larger ones, so those of one part of the fabric stay together.
  std::vector<SwitchId> order;
  order.reserve(leaves.size());
  for (const auto& [leaf, servers] : leaves) order.push_back(leaf);
  std::ranges::stable_sort(order, {}, [&](SwitchId leaf) { return leaves.at(leaf).front(); });
  for (const IdVector<SwitchId, SwitchId>& part : parts_by_level(fabric, shape, roles)) {
    std::map<SwitchId, std::size_t> first_seen;
    for (SwitchId leaf : order) first_seen.emplace(part[leaf], first_seen.size());
    std::ranges::stable_sort(order, {}, [&](SwitchId leaf) { return first_seen[part[leaf]]; });
  }
  std::string text =
      "# topology.conf for topology/block, written by Weft. Blocks are named after their leaves' GUIDs.\n" +
      left_out_comment(fabric, leaves);
  // Slurm plans in units of the first size, so one leaf with few servers must not set it.
  Votes<std::size_t> usual;
  for (SwitchId leaf : order) {
    text += fmt::format("{}BlockName={} Nodes={}\n", name_comment(fabric, leaf), slurm_switch(fabric, leaf),
                        host_list(leaves.at(leaf)));
    ++usual[leaves.at(leaf).size()];
  }
  std::vector<std::string> sizes;
  for (std::size_t blocks = 1; blocks <= order.size(); blocks *= 2)
    sizes.push_back(std::to_string(blocks * winner(usual).first));
  return sizes.empty() ? text : text + "BlockSizes=" + join(sizes, ",") + '\n';
}

std::vector<std::string> slurm_warnings(const Fabric& fabric) {
  std::vector<EndpointId> nameless = fabric.hosts().to_vector();
  std::erase_if(nameless, [&](EndpointId id) { return !slurm_name(fabric, id).empty(); });
  if (nameless.empty()) return {};
  return {fmt::format("left out {} whose description holds no host name of its own, such as {}",
                      counted(nameless.size(), "host"), describe(fabric, nameless.front()))};
}

}  // namespace weft
