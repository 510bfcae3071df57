#pragma once

#include <weft/routing.hpp>

#include <weft/files.hpp>
#include "formats/text/line_reader.hpp"

namespace weft {

// A line for each channel: its switch's GUID, its port, and the rank of its buffer on each lane.
void write_ranks(Output& out, const Fabric& fabric, const std::vector<std::uint32_t>& ranks);
std::vector<std::uint32_t> read_ranks(LineReader& reader, const Fabric& fabric);

}  // namespace weft
