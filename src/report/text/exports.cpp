#include "report/text/exports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "support/text.hpp"
#include "topology/recognise/adjacency.hpp"

namespace weft {
namespace {

// Empty if the description does not start with a host name, as when an adapter still has its maker's, or was named
// before its server was.
std::string server_of(const Node& adapter) {
  const std::string word = adapter.name.substr(0, adapter.name.find(' '));
  const bool plain = std::all_of(word.begin(), word.end(), [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  });
  const bool is_default = word == "localhost" || word.starts_with("localhost.");
  return plain && !is_default && adapter.name.find("Mellanox Technologies") == std::string::npos ? word : "";
}

// A backslash would continue a line of Slurm's, and start an escape in Graphviz.
std::string without_backslashes(std::string text) {
  std::replace(text.begin(), text.end(), '\\', '/');
  return text;
}

std::string dot_label(const std::string& name) {
  std::string label;
  for (char letter : without_backslashes(name))
    label += letter == '"' ? "\\\"" : letter == '&' ? "&amp;" : std::string(1, letter);
  return label;
}

}  // namespace

std::string slurm_topology(const Fabric& fabric, const Shape& shape) {
  std::string text = "# topology.conf, written by Weft. Switches are named after their GUIDs.\n";
  const auto name_of = [&](SwitchId at) { return fmt::format("sw{:016x}", fabric.node(at).guid); };
  const auto add = [&](const std::string& name, const char* key, const std::set<std::string>& members) {
    text += fmt::format("SwitchName={} {}={}\n", name, key, fmt::join(members, ","));
  };
  const bool tree = shape.kind == ShapeKind::tree;
  const Adjacency graph = adjacency_of(fabric);
  std::vector<SwitchId> order = fabric.switches.ids().to_vector();
  if (tree)
    std::stable_sort(order.begin(), order.end(),
                     [&](SwitchId a, SwitchId b) { return shape.level[a] < shape.level[b]; });
  IdVector<SwitchId, bool> listed(fabric.switches.size());
  std::map<std::string, std::set<std::string>> groups;
  std::size_t nameless = 0;
  for (SwitchId at : order) {
    std::set<std::string> servers;
    std::set<std::string> children;
    for (EndpointId host : fabric.switches[at].hosts)
      servers.insert(server_of(fabric.nodes[fabric.endpoints[host].node]));
    nameless += servers.erase("");
    for (const Neighbour& other : graph[at]) {
      if (tree && listed[other.id] && shape.level[other.id] < shape.level[at]) children.insert(name_of(other.id));
    }
    if (servers.empty() && children.empty()) continue;
    listed[at] = true;
    text += fmt::format("# {}\n", without_backslashes(fabric.node(at).name));
    // Slurm lets a switch have nodes or switches, but not both.
    if (!servers.empty())
      add(children.empty() ? name_of(at) : *children.insert(name_of(at) + "n").first, "Nodes", servers);
    if (!children.empty()) add(name_of(at), "Switches", children);
    if (!tree) groups[shape.group.empty() ? "root" : fmt::format("group{}", shape.group[at])].insert(name_of(at));
  }
  std::set<std::string> top;
  for (const auto& [name, members] : groups) add(*top.insert(name).first, "Switches", members);
  if (top.size() > 1) add("root", "Switches", top);
  return nameless == 0
             ? text
             : text + fmt::format("# Left out on {}: adapters whose description holds no host name of its own.\n",
                                  counted(nameless, "switch", "switches"));
}

std::vector<std::string> slurm_warnings(const Fabric& fabric) {
  std::vector<EndpointId> nameless = fabric.hosts().to_vector();
  std::erase_if(nameless, [&](EndpointId id) { return !server_of(fabric.nodes[fabric.endpoints[id].node]).empty(); });
  if (nameless.empty()) return {};
  return {fmt::format("left out {} whose description holds no host name of its own, such as {}",
                      counted(nameless.size(), "host"), describe(fabric, nameless.front()))};
}

std::string graphviz_text(const Fabric& fabric, const Shape& shape) {
  std::string text = "graph fabric {\n  node [shape=box];\n";
  std::map<std::uint32_t, std::string> sets;
  const Adjacency graph = adjacency_of(fabric);
  for (SwitchId at : fabric.switches.ids()) {
    text += fmt::format("  s{} [label=\"{}\\n0x{:016x}\\n{}\"];\n", raw(at), dot_label(fabric.node(at).name),
                        fabric.node(at).guid, counted(fabric.switches[at].hosts.size(), "host"));
    if (!shape.group.empty() || !shape.level.empty())
      sets[shape.group.empty() ? shape.level[at] : shape.group[at]] += fmt::format(" s{};", raw(at));
    for (const auto& [other, cables] : graph[at]) {
      if (other < at)
        text += fmt::format("  s{} -- s{}{};\n", raw(at), raw(other),
                            cables == 1 ? "" : fmt::format(" [label=\"{}\"]", cables));
    }
  }
  for (const auto& [number, members] : sets)
    text += shape.group.empty() ? fmt::format("  {{ rank=same;{} }}\n", members)
                                : fmt::format("  subgraph cluster_{} {{{} }}\n", number, members);
  return text + "}\n";
}

}  // namespace weft
