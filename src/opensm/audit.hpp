#pragma once

#include "opensm/osm.hpp"
#include "pipelines/route.hpp"

namespace weft::opensm {

// Checks what OpenSM's own engine has installed, logs the verdicts, and saves the routing if the options ask for that.
// OpenSM builds the multicast trees later than the rest; with `of_multicast` it does nothing unless there are some.
void audit(osm_opensm_t& osm, bool of_multicast);

void save_checked(osm_opensm_t& osm, const std::string& folder, Fabric fabric, CheckedRouting checked);

}  // namespace weft::opensm
