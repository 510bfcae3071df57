#pragma once

// Weft's own compact form of the path SLs; see docs/formats.md.

#include <weft/routing.hpp>

#include <weft/files.hpp>
#include "formats/text/line_reader.hpp"

namespace weft {

void write_sl_classes(Output& out, const Fabric& fabric, const PathSls& sls);
PathSls read_sl_classes(LineReader& reader, const Fabric& fabric);

}  // namespace weft
