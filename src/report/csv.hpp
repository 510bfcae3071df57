#pragma once

#include <string>
#include <vector>

#include "report/json_parts.hpp"

namespace weft {

// A header from the objects' keys, and a line for each. Values that are lists or objects are left out.
// Text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string csv_text(const Json& rows);

}  // namespace weft
