// Networks as researchers keep them: switches and links, with no ports or GUIDs. See docs/fabrics.md.

#include "formats/fabric/fabric_reader.hpp"

#include <fmt/format.h>

#include <map>

#include "formats/text/line_reader.hpp"
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

// Data frames write whole numbers as 2.0.
std::uint32_t hosts_in(std::string_view text) {
  text = trim(text);
  if (text.ends_with(".0")) text.remove_suffix(2);
  return static_cast<std::uint32_t>(whole_number("the number of hosts", text, 0, highest_port));
}

class GraphBuilder {
 public:
  explicit GraphBuilder(std::uint32_t hosts) : hosts_(hosts) {}

  std::uint32_t number_of(std::string_view key) {
    const auto [entry, is_new] = numbers_.emplace(key, graph.switches.size());
    if (is_new) graph.switches.emplace_back(printable(key), hosts_);
    return entry->second;
  }

  void add_cable(std::string_view from, std::string_view to) {
    const std::uint32_t one = number_of(from);
    graph.cables.emplace_back(one, number_of(to));
  }

  // A link that is listed from both of its ends is one cable. One that is repeated is several.
  void link(std::string_view from, std::string_view to) {
    const std::uint32_t one = number_of(from);
    const std::uint32_t other = number_of(to);
    if (++listed_[{one, other}] > (one == other ? 0 : listed_[{other, one}])) graph.cables.emplace_back(one, other);
  }

  void set_hosts(std::string_view key, std::string_view count) {
    const std::uint32_t hosts = hosts_in(count);
    if (stated_.emplace(number_of(key), hosts).first->second != hosts)
      throw InputError("this switch was given another number of hosts before");
    graph.switches[number_of(key)].second = hosts;
  }

  Cabling finish(const LineReader& reader) const {
    return blaming(reader.name(), [&] { return cabling_of(graph); });
  }

  SwitchGraph graph;

 private:
  std::uint32_t hosts_;
  std::map<std::string, std::uint32_t, std::less<>> numbers_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> listed_;
  std::map<std::uint32_t, std::uint32_t> stated_;  // hosts, by switch
};

bool is_heading(const std::array<std::string_view, 2>& names) {
  constexpr std::array headings{"source target", "from to", "src dst"};
  return std::ranges::count(headings, in_lower_case(fmt::format("{} {}", names[0], names[1]))) > 0;
}

// Nothing unless the line has two names, and then at most a weight, a comment or the data that NetworkX writes.
std::optional<std::array<std::string_view, 2>> edge_in(std::string_view text) {
  Scanner line(text);
  std::array<std::string_view, 2> names;
  for (std::string_view& name : names) {
    const auto quoted = line.enclosed('"', '"');
    name = quoted ? *quoted : line.rest().substr(0, line.rest().find_first_of(" \t,;"));
    if (name.empty()) return std::nullopt;
    if (!quoted) line.take(name);
    if (!line.take(",")) line.take(";");
  }
  const bool is_weight = line.rest().find_first_not_of("0123456789.e+-,;") == std::string_view::npos;
  return is_weight || is_heading(names) || line.take("#") || line.take("{") ? std::optional(names) : std::nullopt;
}

}  // namespace

Cabling read_graphml(LineReader& reader, std::uint32_t hosts) {
  const GraphMl file = parse_graphml(reader);
  if (file.usual_hosts) hosts = blaming(reader.name(), [&] { return hosts_in(*file.usual_hosts); });
  GraphBuilder builder(hosts);
  for (const GraphMl::Node& node : file.nodes) {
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
        builder.link(name, fmt::format("router{}", host.second));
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

std::optional<Cabling> read_edge_list(const LineReader& reader, NumberedLines lines, std::uint32_t hosts) {
  // Comments of graph collections, and what spreadsheets add.
  std::erase_if(lines, [](const auto& line) {
    const std::string& text = line.second;
    return text.starts_with('%') || text.starts_with("sep=") || text.find_first_not_of(",;\t ") == std::string::npos;
  });
  // One line of two words is more likely an error message than a fabric.
  if (lines.size() < 2 || !edge_in(lines.front().second)) return std::nullopt;
  GraphBuilder builder(hosts);
  for (const auto& [number, text] : lines) {
    const auto edge = edge_in(text);
    if (!edge)
      reader.fail_at(number, "expected two switch names, as an edge list has; put a name with blanks in quotes");
    const std::string_view one = edge->front();
    const std::string other = std::string(edge->back());
    if (in_lower_case(other).starts_with("p=") || other.starts_with("hosts=")) {
      blaming(fmt::format("{}:{}", reader.name(), number),
              [&] { builder.set_hosts(one, other.substr(other.find('=') + 1)); });
    } else if (number != lines.front().first || !is_heading(*edge)) {
      builder.link(one, other);
    }
  }
  return builder.finish(reader);
}

}  // namespace weft
