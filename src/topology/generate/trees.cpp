// The trees that sites order: as few switches of one size as carry the hosts. The leaves are tapered and the levels
// above are not. Each upper switch gets equally many cables from all switches below it, so their number divides the
// uplinks.
#include <fmt/format.h>

#include "topology/generate/topologies.hpp"

namespace weft {
namespace {

struct TreeDesign {
  std::uint32_t ports;
  std::uint32_t servers;
  std::uint32_t rails;  // 0 for a plain tree
  std::uint32_t up = 0;
  std::uint32_t down = 0;
  std::uint32_t units = 0;  // sets of servers that fill one leaf on each rail
  bool has_cores = false;

  std::uint32_t leaves() const { return units * std::max(1U, rails); }
  std::uint32_t half() const { return ports / 2; }
  std::uint32_t pods() const { return (leaves() + half() - 1) / half(); }

  // The fewest switches that take `uplinks` cables from each of `lower` switches.
  std::uint32_t switches_above(std::uint32_t lower, std::uint32_t uplinks) const {
    std::uint32_t count = 1;
    while (uplinks % count != 0 || lower * (uplinks / count) > ports) ++count;
    return count;
  }
};

// Adds a set of switches, and spreads the uplinks of the given ones evenly over it.
std::vector<std::uint32_t> add_level(Graph& graph, const std::vector<std::uint32_t>& lower, std::uint32_t uplinks,
                                     std::uint32_t count, const std::string& stem) {
  std::vector<std::uint32_t> added;
  for (std::uint32_t i = 0; i < count; ++i) {
    added.push_back(static_cast<std::uint32_t>(graph.switches.size()));
    graph.switches.push_back({fmt::format("{}{}", stem, i), 0});
  }
  for (std::uint32_t below : lower) {
    for (std::uint32_t above : added) graph.links.insert(graph.links.end(), uplinks / count, {below, above});
  }
  return added;
}

// The leaves of one rail come together, so that a pod holds as few rails as it can.
Graph build_tree(const TreeDesign& design) {
  Graph graph{.ports = design.ports};
  std::vector<std::vector<std::uint32_t>> pods(design.has_cores ? design.pods() : 1);
  for (std::uint32_t leaf = 0; leaf < design.leaves(); ++leaf) {
    const std::uint32_t unit = leaf % design.units;
    const std::uint32_t rail = leaf / design.units;
    const std::uint32_t hosts = std::min(design.down, design.servers - unit * design.down);
    graph.switches.push_back(
        design.rails == 0 ? Graph::Vertex{fmt::format("leaf{}", leaf), hosts}
                          : Graph::Vertex{fmt::format("unit{}-rail{}", unit, rail), hosts, rail, unit * design.down});
    pods[design.has_cores ? leaf / design.half() : 0].push_back(leaf);
  }
  if (!design.has_cores) {
    add_level(graph, pods[0], design.up, design.switches_above(design.leaves(), design.up), "spine");
    return graph;
  }
  std::vector<std::vector<std::uint32_t>> planes(design.up);
  for (std::size_t pod = 0; pod < pods.size(); ++pod) {
    const std::vector<std::uint32_t> spines =
        add_level(graph, pods[pod], design.up, design.up, fmt::format("pod{}-spine", pod));
    for (std::size_t i = 0; i < spines.size(); ++i) planes[i].push_back(spines[i]);
  }
  for (std::size_t plane = 0; plane < planes.size(); ++plane)
    add_level(graph, planes[plane], design.half(), design.switches_above(design.pods(), design.half()),
              fmt::format("plane{}-core", plane));
  return graph;
}

GraphPlan plan_design(SpecArguments& arguments, std::uint32_t servers, std::uint32_t rails) {
  TreeDesign design{arguments.number("k", 4, highest_port), servers, rails};
  const std::uint32_t taper = arguments.number("taper", 1, design.ports - 1, 1);
  design.up = design.ports / (taper + 1);
  design.down = design.up * taper;
  design.units = (servers + design.down - 1) / design.down;
  design.has_cores = arguments.number("levels", 2, 3, design.leaves() > design.ports ? 3 : 2) == 3;
  const std::uint32_t most_leaves = design.ports * (design.has_cores ? design.half() : 1);
  if (design.leaves() > most_leaves)
    arguments.fail(fmt::format("it needs {} leaves, and {} levels of these switches carry {}", design.leaves(),
                               design.has_cores ? 3 : 2, most_leaves));
  const double spines =
      design.has_cores ? 1.0 * design.pods() * design.up : design.switches_above(design.leaves(), design.up);
  const double cores = design.has_cores ? 1.0 * design.up * design.switches_above(design.pods(), design.half()) : 0;
  return {design.leaves() + spines + cores, 1.0 * servers * std::max(1U, rails),
          1.0 * design.leaves() * design.up + (design.has_cores ? spines * design.half() : 0),
          [=] { return build_tree(design); }};
}

}  // namespace

GraphPlan plan_tree(SpecArguments& arguments) {
  return plan_design(arguments, arguments.number("hosts", 1, 1U << 24U), 0);
}

GraphPlan plan_rails(SpecArguments& arguments) {
  const std::uint32_t servers = arguments.number("servers", 1, 1U << 24U);
  return plan_design(arguments, servers, arguments.number("rails", 1, 32));
}

}  // namespace weft
