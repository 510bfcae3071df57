#pragma once

#include <weft/fabric.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// Any dump of a fabric, told by its content.
Cabling read_fabric(LineReader& reader);

}  // namespace weft
