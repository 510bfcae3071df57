#pragma once

// SL-to-VL tables as OpenSM dumps them, which `ibdmchk -d` reads too.

#include <weft/routing.hpp>

#include <weft/files.hpp>
#include "formats/text/line_reader.hpp"

namespace weft {

// Ports without a cable are left out.
void write_sl2vl(Output& out, const Fabric& fabric, const LaneMaps& lanes);

// Also reads ibdiagnet's .slvl and the joined output of `smpquery sl2vl`. Throws InputError unless there is one row for
// every pair of connected switch ports.
LaneMaps read_sl2vl(LineReader& reader, const Fabric& fabric);

}  // namespace weft
