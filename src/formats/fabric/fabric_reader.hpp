#pragma once

// A reader for each format that holds a whole fabric.

#include <weft/topology.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// Any dump of a fabric, told by its content.
Cabling read_fabric(LineReader& reader);
// With this many hosts on each switch of an edge list or GraphML file that does not say. Other files are refused.
Cabling read_graph(LineReader& reader, std::uint32_t hosts);

// Reads ibnetdiscover's output, or the net files of ibsim, which are the same records with less in them.
// Nodes without a GUID get the one that ibsim would give them.
Cabling read_net(LineReader& reader);

// Nodes without a GUID get one from `invented_guids` on.
Cabling read_cable_list(LineReader& reader);

// `hosts` is for each switch whose own number the file does not give.
Cabling read_graphml(LineReader& reader, std::uint32_t hosts = 1);
Cabling read_anynet(LineReader& reader);

// Only its end shows that a file is an edge list, so this takes the lines that fitted no other format, with their
// numbers. Nothing if the first is no edge.
using NumberedLines = std::vector<std::pair<std::size_t, std::string>>;
std::optional<Cabling> read_edge_list(const LineReader& reader, NumberedLines lines, std::uint32_t hosts);

// What a GraphML file says about its graph, as far as a fabric needs it.
struct GraphMl {
  struct Node {
    std::string id;
    std::optional<std::string> name{};
    std::optional<std::string> hosts{};
  };

  std::vector<Node> nodes;
  std::vector<std::pair<std::string, std::string>> edges;
  std::optional<std::string> usual_hosts;
  bool is_directed = true;
};

GraphMl parse_graphml(LineReader& reader);

}  // namespace weft
