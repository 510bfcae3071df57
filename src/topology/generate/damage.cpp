#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include <weft/topology.hpp>

#include <weft/text.hpp>

namespace weft {
namespace {

enum Stream : std::uint8_t { cable_stream = 1, switch_stream, label_stream };

bool joins_switches(const Cabling& cabling, const Cable& cable) {
  return cabling.nodes[cable.ends[0].node].is_switch() && cabling.nodes[cable.ends[1].node].is_switch();
}

std::vector<NodeId> nodes_of_kind(const Cabling& cabling, NodeKind kind) {
  std::vector<NodeId> found;
  for (NodeId id : cabling.nodes.ids()) {
    if (cabling.nodes[id].kind == kind) found.push_back(id);
  }
  return found;
}

}  // namespace

void remove_nodes(Cabling& cabling, const IdVector<NodeId, bool>& dead) {
  std::erase_if(cabling.cables,
                [&](const Cable& cable) { return dead[cable.ends[0].node] || dead[cable.ends[1].node]; });
  IdVector<NodeId, bool> cabled(dead.size());
  for (const Cable& cable : cabling.cables) cabled[cable.ends[0].node] = cabled[cable.ends[1].node] = true;
  IdVector<NodeId, Node> kept;
  IdVector<NodeId, NodeId> moved_to(dead.size());
  for (NodeId id : dead.ids()) {
    if (!dead[id] && (cabled[id] || cabling.nodes[id].is_switch())) moved_to[id] = kept.add(cabling.nodes[id]);
  }
  cabling.nodes = std::move(kept);
  for (Cable& cable : cabling.cables) {
    for (Plug& plug : cable.ends) plug.node = moved_to[plug.node];
  }
}

std::size_t count_switch_cables(const Cabling& cabling) {
  return static_cast<std::size_t>(std::count_if(cabling.cables.begin(), cabling.cables.end(),
                                                [&](const Cable& cable) { return joins_switches(cabling, cable); }));
}

void fail_cables(Cabling& cabling, std::size_t count, std::uint64_t seed) {
  std::size_t candidates = count_switch_cables(cabling);
  if (count > candidates) {
    throw InputError(fmt::format("cannot fail {}: there are {} between switches", counted(count, "link"), candidates));
  }
  Random random(seed, cable_stream);
  std::erase_if(cabling.cables, [&](const Cable& cable) {
    const bool fails = joins_switches(cabling, cable) && random.below(candidates--) < count;
    count -= fails ? 1 : 0;
    return fails;
  });
}

void fail_switches(Cabling& cabling, std::size_t count, std::uint64_t seed) {
  if (count == 0) return;
  std::vector<NodeId> switches = nodes_of_kind(cabling, NodeKind::switch_node);
  if (count >= switches.size()) {
    throw InputError(
        fmt::format("cannot fail {} of {}: one must stay", count, counted(switches.size(), "switch", "switches")));
  }
  Random(seed, switch_stream).shuffle(switches);
  IdVector<NodeId, bool> dead(cabling.nodes.size());
  for (std::size_t i = 0; i < count; ++i) dead[switches[i]] = true;
  remove_nodes(cabling, dead);
}

void shuffle_labels(Cabling& cabling, std::uint64_t seed) {
  Random random(seed, label_stream);
  const IdVector<NodeId, Node> before = cabling.nodes;
  IdVector<NodeId, std::vector<Port>> new_port(before.size());
  for (NodeKind kind : {NodeKind::switch_node, NodeKind::adapter}) {
    const std::vector<NodeId> nodes = nodes_of_kind(cabling, kind);
    std::vector<NodeId> donors = nodes;
    random.shuffle(donors);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      Node& node = cabling.nodes[nodes[i]];
      const Node& donor = before[donors[i]];
      node.guid = donor.guid;
      node.system_guid = donor.system_guid;
      node.port0 = donor.port0;
      node.name = node.is_switch() ? fmt::format("switch{}", raw(donors[i])) : donor.name;
      if (!node.is_switch()) continue;
      new_port[nodes[i]].resize(node.port_count);
      std::iota(new_port[nodes[i]].begin(), new_port[nodes[i]].end(), 1);
      random.shuffle(new_port[nodes[i]]);
    }
  }
  for (Cable& cable : cabling.cables) {
    for (Plug& plug : cable.ends) {
      if (before[plug.node].is_switch()) {
        plug.port = new_port[plug.node][plug.port - 1U];
      } else {
        plug.address.port_guid += cabling.nodes[plug.node].guid - before[plug.node].guid;
      }
    }
  }
}

}  // namespace weft
