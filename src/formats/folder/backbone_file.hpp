#pragma once

#include <weft/routing.hpp>

#include <weft/files.hpp>
#include "formats/text/line_reader.hpp"

namespace weft {

// A line for each switch but the roots: its GUID and the port to its parent.
void write_backbone(Output& out, const Fabric& fabric, const Backbone& backbone);
// Throws InputError unless it is a spanning tree of each piece.
Backbone read_backbone(LineReader& reader, const Fabric& fabric);

}  // namespace weft
