#pragma once

#include <weft/verify.hpp>

namespace weft {

// What `Deliveries` would count, for tables in which every route is known to arrive.
Loads loads_of_sound_routes(const Fabric& fabric, const ForwardingTables& tables);

}  // namespace weft
