// Graphs that declare their nodes, and BookSim's anynet.

#include "formats/fabric/fabric_reader.hpp"

#include <fmt/format.h>

#include <set>

#include "formats/fabric/graph_builder.hpp"
#include "formats/text/scanner.hpp"

namespace weft {

Cabling cabling_of(const DeclaredGraph& file, const LineReader& reader, std::uint32_t hosts) {
  if (file.usual_hosts) hosts = blaming(reader.name(), [&] { return hosts_in(*file.usual_hosts); });
  GraphBuilder builder(hosts);
  for (const DeclaredGraph::Node& node : file.nodes) {
    const std::uint32_t number = builder.number_of(node.id);
    if (node.hosts)
      blaming(reader.name() + ": node " + excerpt(node.id), [&] { builder.set_hosts(node.id, *node.hosts); });
    if (node.name) builder.graph.switches[number].first = printable(trim(*node.name));
  }
  const std::size_t declared = builder.graph.switches.size();
  for (const auto& [source, target] : file.edges) {
    // In an undirected graph each edge is a cable, whichever way it is written.
    file.is_directed ? builder.link(source, target) : builder.add_cable(source, target);
    if (builder.graph.switches.size() > declared)
      throw InputError(fmt::format("{}: an edge leads to {}, which is no node", reader.name(),
                                   excerpt(builder.graph.switches.back().first)));
  }
  return builder.finish(reader);
}

Cabling read_anynet(LineReader& reader) {
  GraphBuilder builder(0);
  std::map<std::uint32_t, std::uint32_t> router_of;
  std::set<std::pair<std::uint32_t, std::uint32_t>> linked;  // BookSim has at most one link between two routers
  bool has_latencies = false;
  while (reader.next()) {
    Scanner line(reader.line());
    if (line.done() || line.take("#") || line.take("//")) continue;
    const auto next_part = [&] {
      const bool is_router = line.take("router");
      const std::optional<std::uint32_t> id =
          is_router || line.take("node") ? line.integer<std::uint32_t>() : std::nullopt;
      if (!id) reader.fail("expected 'router' or 'node', and its number");
      has_latencies |= line.integer<unsigned>().has_value();
      if (is_router) builder.number_of(fmt::format("router{}", *id));
      return std::pair(is_router, *id);
    };
    for (const auto head = next_part(); !line.done();) {
      const auto part = next_part();
      const auto& [host, router] = head.first ? std::pair(part, head) : std::pair(head, part);
      if (!router.first) reader.fail("a node can be linked only to a router");
      const std::string name = fmt::format("router{}", router.second);
      if (host.first) {
        if (linked.insert(std::minmax(router.second, host.second)).second)
          builder.add_cable(name, fmt::format("router{}", host.second));
      } else if (router_of.emplace(host.second, builder.number_of(name)).first->second != builder.number_of(name)) {
        reader.fail(fmt::format("node {} is on two routers", host.second));
      }
    }
  }
  std::multimap<std::uint32_t, std::uint32_t> nodes_by_router;
  for (const auto& [node, router] : router_of) {
    nodes_by_router.emplace(router, node);
    ++builder.graph.switches[router].second;
  }
  Cabling cabling = builder.finish(reader);
  std::size_t position = builder.graph.switches.size();
  for (const auto& [router, node] : nodes_by_router)
    cabling.nodes[id_at<NodeId>(position++)].name = fmt::format("node{:04} HCA-1", node);
  if (has_latencies)
    cabling.warnings.emplace_back("the file's latencies are not read; the model's parameter link sets them");
  return cabling;
}

}  // namespace weft
