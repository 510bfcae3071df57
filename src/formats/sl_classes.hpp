#pragma once

// Weft's own compact form of the path SLs; see docs/formats.md.

#include "formats/line_reader.hpp"
#include "formats/output.hpp"
#include "routing/path_sls.hpp"

namespace weft {

void write_sl_classes(Output& out, const Fabric& fabric, const PathSls& sls);
PathSls read_sl_classes(LineReader& reader, const Fabric& fabric);

}  // namespace weft
