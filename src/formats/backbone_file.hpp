#pragma once

#include "formats/line_reader.hpp"
#include "formats/output.hpp"
#include "routing/routing.hpp"

namespace weft {

// A line for each switch but the roots: its GUID and the port to its parent.
void write_backbone(Output& out, const Fabric& fabric, const Backbone& backbone);
// Throws InputError unless it is a spanning tree of each piece.
Backbone read_backbone(LineReader& reader, const Fabric& fabric);

}  // namespace weft
