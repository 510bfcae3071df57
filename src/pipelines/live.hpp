#pragma once

#include <weft/formats.hpp>

namespace weft {

// The routing of the fabric that this machine is attached to, as the standard tools read it. They set nothing.
// Path SLs and SL-to-VL tables take far more queries, so they are asked for only if one lane shows a loop.
SavedRouting read_live_routing();

}  // namespace weft
