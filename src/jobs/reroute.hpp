#pragma once

#include "jobs/route.hpp"

namespace weft {

enum class Keep : std::uint8_t { entries, only_sls };

// Routes a fabric that has changed since `routing` was made for `earlier`. No pair's SL changes, unless the budget no
// longer has it or the request names an engine that needs its own. Entries are kept after a loss, and routed afresh
// after a gain.
CheckedRouting reroute(const Fabric& fabric, const RouteRequest& request, const Fabric& earlier, const Routing& routing,
                       Keep keep = Keep::entries);

}  // namespace weft
