#pragma once

#include <weft/routing.hpp>

#include <weft/files.hpp>
#include "formats/text/line_reader.hpp"

namespace weft {

// Multicast tables as OpenSM dumps them. The format has no SL, so Weft adds a comment for a group that is not on SL 0.
void write_mcfdbs(Output& out, const Fabric& fabric, const std::vector<MulticastGroup>& groups);

// Also reads the output of `dump_fts -M` and `ibroute -M`.
std::vector<MulticastGroup> read_mcfdbs(LineReader& reader, const Fabric& fabric);

}  // namespace weft
