#pragma once

#include "fabric/cabling.hpp"
#include "formats/line_reader.hpp"

namespace weft {

// Any dump of a fabric, told by its content.
Cabling read_fabric(LineReader& reader);

}  // namespace weft
