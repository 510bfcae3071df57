#pragma once

#include <string>
#include <unordered_map>

#include <weft/fabric.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// The node name map of the InfiniBand tools: a GUID and a name on each line.
std::unordered_map<Guid, std::string> read_name_map(LineReader& reader);

}  // namespace weft
