#pragma once

#include "log.hpp"

namespace weft::opensm {

// Checks what OpenSM's own engine has installed.
// OpenSM builds the multicast trees later than the rest; with `of_multicast` it does nothing unless there are some.
void audit(osm_opensm_t& osm, bool of_multicast, control::Log& log);

}  // namespace weft::opensm
