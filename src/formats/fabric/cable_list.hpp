#pragma once

// A fabric as a CSV with a row for each cable; see docs/formats.md.

#include <weft/fabric.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// Nodes without a GUID get one from `invented_guids` on.
Cabling read_cable_list(LineReader& reader);

}  // namespace weft
