#pragma once

#include <weft/demand.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// A source, a destination and perhaps a weight on each line, apart by blanks or commas. Each end is a LID, a GUID, a
// server with one port or a quoted description. With `warnings`, a line that names no host is left out.
std::vector<Flow> read_flows(LineReader& reader, const Fabric& fabric, std::vector<std::string>* warnings = nullptr);

// The same, with no weights and at least one line.
std::vector<std::pair<EndpointId, EndpointId>> read_host_pairs(LineReader& reader, const Fabric& fabric);

}  // namespace weft
