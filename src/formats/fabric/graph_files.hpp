#pragma once

// Networks as researchers keep them: switches and links, with no ports or GUIDs. See docs/fabrics.md.

#include <weft/topology.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// `hosts` is for each switch whose own number the file does not give.
Cabling read_graphml(LineReader& reader, std::uint32_t hosts = 1);
Cabling read_anynet(LineReader& reader);

// Only its end shows that a file is an edge list, so this takes the lines that fitted no other format, with their
// numbers. Nothing if the first is no edge.
using NumberedLines = std::vector<std::pair<std::size_t, std::string>>;
std::optional<Cabling> read_edge_list(const LineReader& reader, NumberedLines lines, std::uint32_t hosts);

}  // namespace weft
