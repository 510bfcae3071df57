#pragma once

// A reader for each format that holds a whole fabric.

#include <weft/topology.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// Any dump of a fabric, told by its content. With `delivered`, a list of cables is a plan for that fabric.
Cabling read_fabric(LineReader& reader, const Fabric* delivered = nullptr);
// With this many hosts on each switch of a graph that does not say. Other files are refused.
Cabling read_graph(LineReader& reader, std::uint32_t hosts);

// Reads ibnetdiscover's output, or the net files of ibsim, which are the same records with less in them.
// Nodes without a GUID get the one that ibsim would give them.
Cabling read_net(LineReader& reader);

// Nodes without a GUID get one from `invented_guids` on.
Cabling read_cable_list(LineReader& reader, const Fabric* delivered);

Cabling read_anynet(LineReader& reader);

// Only its end shows that a file is an edge list or a matrix, so this takes the lines that fitted no other format, with
// their numbers. Nothing if the first is no edge. `hosts` is for each switch whose own number the file does not give.
using NumberedLines = std::vector<std::pair<std::size_t, std::string>>;
std::optional<Cabling> read_edge_list(const LineReader& reader, const NumberedLines& lines, std::uint32_t hosts);

// What a GraphML or GML file says about its graph, as far as a fabric needs it.
struct DeclaredGraph {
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

DeclaredGraph parse_graphml(LineReader& reader);
DeclaredGraph parse_gml(LineReader& reader);
Cabling cabling_of(const DeclaredGraph& file, const LineReader& reader, std::uint32_t hosts);

}  // namespace weft
