#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include <weft/topology.hpp>

#include <weft/text.hpp>
#include "topology/generate/topologies.hpp"

namespace weft {
namespace {

// The keys that every shape takes.
struct PortSettings {
  std::uint32_t ports;  // 0 for as many as the fullest switch uses
  std::uint32_t cables_per_link;
  std::uint8_t lmc;
  LinkSpeed speed;
  std::uint32_t rails = 1;  // the adapters of a server
};

PortSettings read_hardware(SpecArguments& arguments) {
  const std::string_view speed_text = arguments.text("speed").value_or("4xEDR");
  const auto speed = parse_link_speed(speed_text);
  if (!speed || !speed->known()) arguments.fail(fmt::format("speed must be like 4xHDR, not {}", excerpt(speed_text)));
  return {arguments.number("ports", 1, highest_port, 0), arguments.number("cables", 1, highest_port, 1),
          static_cast<std::uint8_t>(arguments.number("lmc", 0, highest_lmc, 0)), *speed,
          arguments.number("rails", 1, 32, 1)};
}

const Topology* topology_of(std::string_view spec) {
  for (const Topology& topology : topologies()) {
    if (spec.starts_with(topology.name) && spec.substr(topology.name.size()).starts_with(':')) return &topology;
  }
  return nullptr;
}

Port ports_per_switch(const Graph& graph, const PortSettings& hardware, const SpecArguments& arguments) {
  std::vector<std::uint32_t> used;
  used.reserve(graph.switches.size());
  for (const Graph::Vertex& vertex : graph.switches) used.push_back(vertex.hosts);
  for (const auto& [a, b] : graph.links) {
    used[a] += hardware.cables_per_link;
    used[b] += hardware.cables_per_link;
  }
  const std::uint32_t needed = std::max(1U, *std::max_element(used.begin(), used.end()));
  const std::uint32_t limit = hardware.ports == 0 ? highest_port : hardware.ports;
  if (needed > limit) arguments.fail(fmt::format("a switch would need {} ports, and the limit is {}", needed, limit));
  return static_cast<Port>(std::max(needed, hardware.ports == 0 ? graph.ports : hardware.ports));
}

// Each run of as many switches with equally many hosts as there are rails shares its servers, a rail on each switch.
// Hosts that are left over make up servers in the order in which they come.
std::vector<std::string> host_names(const Graph& graph, std::uint32_t rails) {
  std::vector<Graph::Vertex> leaves = graph.switches;
  std::erase_if(leaves, [](const Graph::Vertex& each) { return each.hosts == 0; });
  std::vector<std::string> names;
  for (std::size_t at = 0; at < leaves.size(); ++at) {
    const std::span<Graph::Vertex> unit =
        std::span(leaves).subspan(at, std::min<std::size_t>(rails, leaves.size() - at));
    const auto is_alike = [&](const Graph::Vertex& each) { return !each.rail && each.hosts == leaves[at].hosts; };
    if (rails > 1 && names.size() % rails == 0 && unit.size() == rails && std::ranges::all_of(unit, is_alike)) {
      for (std::uint32_t rail = 0; rail < rails; ++rail)
        std::tie(unit[rail].rail, unit[rail].first_server) = std::pair(rail, names.size() / rails);
    }
    for (std::uint32_t i = 0; i < leaves[at].hosts; ++i) {
      names.push_back(leaves[at].rail ? fmt::format("node{:04} mlx5_{}", leaves[at].first_server + i, *leaves[at].rail)
                      : rails > 1     ? fmt::format("node{:04} mlx5_{}", names.size() / rails, names.size() % rails)
                                      : fmt::format("node{:04} HCA-1", names.size()));
    }
  }
  return names;
}

// Hosts take a switch's first ports. GUIDs are locally administered, so they clash with no real device.
Cabling assemble(const Graph& graph, const PortSettings& hardware, Port ports) {
  constexpr Guid first_host_guid = 0x0200000002000000;
  Cabling cabling;
  for (const Graph::Vertex& vertex : graph.switches) {
    cabling.nodes.add({NodeKind::switch_node, first_switch_guid + cabling.nodes.size(), vertex.label, ports, {}, true});
  }
  std::vector<std::string> names = host_names(graph, hardware.rails);
  std::vector<Port> used(graph.switches.size());
  const auto next_plug = [&](std::size_t at) { return Plug{id_at<NodeId>(at), ++used[at]}; };
  for (std::size_t at = 0; at < graph.switches.size(); ++at) {
    for (std::uint32_t i = 0; i < graph.switches[at].hosts; ++i) {
      const std::size_t number = cabling.cables.size();
      const Guid guid = first_host_guid + 2 * number;
      const NodeId host = cabling.nodes.add({NodeKind::adapter, guid, std::move(names[number]), 1});
      cabling.cables.push_back({{next_plug(at), Plug{host, 1, {guid + 1, 0, hardware.lmc}}}, hardware.speed});
    }
  }
  for (const auto& [a, b] : graph.links) {
    for (std::uint32_t i = 0; i < hardware.cables_per_link; ++i) {
      cabling.cables.push_back({{next_plug(a), next_plug(b)}, hardware.speed});
    }
  }
  return cabling;
}

}  // namespace

Cabling cabling_of(const SwitchGraph& given) {
  Graph graph{{}, given.cables};
  std::vector<std::uint64_t> ports;
  std::uint64_t hosts = 0;
  for (const auto& [name, own] : given.switches) {
    graph.switches.push_back({name, own});
    hosts += ports.emplace_back(own);
  }
  if (ports.empty()) throw InputError("the graph has no switch");
  if (hosts > most_generated_hosts)
    throw InputError(
        fmt::format("the graph has {} hosts, and the limit is {}", grouped(hosts), grouped(most_generated_hosts)));
  for (const auto& [one, other] : given.cables) {
    if (std::max(one, other) >= ports.size())
      throw InputError("a cable leads to a switch that the graph does not have");
    ++ports[one];
    ++ports[other];
  }
  const auto fullest = std::ranges::max_element(ports);
  if (*fullest > highest_port) {
    throw InputError(fmt::format("the switch {} would need {} ports, and the limit is {}",
                                 excerpt(graph.switches[static_cast<std::size_t>(fullest - ports.begin())].label),
                                 *fullest, highest_port));
  }
  return assemble(graph, {0, 1, 0, {4, Signalling::edr}}, std::max<Port>(1, static_cast<Port>(*fullest)));
}

bool is_spec(std::string_view text) { return topology_of(text) != nullptr; }

std::vector<std::string> spec_examples() {
  std::vector<std::string> examples;
  for (const Topology& topology : topologies()) examples.emplace_back(topology.example);
  return examples;
}

Cabling generate(std::string_view spec, std::size_t most_hosts) {
  SpecArguments arguments(spec);
  const Topology* topology = topology_of(spec);
  if (topology == nullptr) {
    if (spec.find(':') == std::string_view::npos) arguments.fail("expected one like " + join(spec_examples(), " or "));
    arguments.fail(unknown_choice("shape", spec.substr(0, spec.find(':')), names_of(topologies())));
  }
  const GraphPlan plan = topology->plan(arguments);
  const PortSettings hardware = read_hardware(arguments);
  arguments.reject_others();
  const auto require = [&](double count, std::size_t limit, std::string_view what) {
    if (count <= static_cast<double>(limit)) return;
    arguments.fail(fmt::format("it has {:.0f} {}, and the limit is {}", count, what, grouped(limit)));
  };
  require(plan.hosts, most_hosts, "hosts");
  require(plan.switches, std::min(most_hosts, most_generated_switches), "switches");
  require(plan.links * hardware.cables_per_link, most_generated_cables, "cables between switches");
  if (std::llround(plan.hosts) % hardware.rails != 0)
    arguments.fail(fmt::format("its {:.0f} hosts do not make up servers of {} rails", plan.hosts, hardware.rails));
  const Graph graph = plan.build();
  return assemble(graph, hardware, ports_per_switch(graph, hardware, arguments));
}

}  // namespace weft
