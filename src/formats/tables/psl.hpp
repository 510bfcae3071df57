#pragma once

#include <weft/routing.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// The path-SL files of ibdmchk and ibdiagnet: a source node's GUID, a LID and an SL on each line.
// Throws InputError if a pair of hosts is missing or has two SLs. Routes from and to switches may be missing, and then
// count as SL 0.
PathSls read_psl(LineReader& reader, const Fabric& fabric, Provenance& provenance);

}  // namespace weft
