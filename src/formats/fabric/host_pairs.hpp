#pragma once

#include <weft/fabric.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// A source and a destination on each line, apart by blanks or a comma. Each is a LID, a server or a quoted description.
std::vector<std::pair<EndpointId, EndpointId>> read_host_pairs(LineReader& reader, const Fabric& fabric);

}  // namespace weft
