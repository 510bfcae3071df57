#pragma once

#include <weft/fabric.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// Any dump of a fabric, told by its content.
Cabling read_fabric(LineReader& reader);
// With this many hosts on each switch of an edge list or GraphML file that does not say. Other files are refused.
Cabling read_graph(LineReader& reader, std::uint32_t hosts);

}  // namespace weft
