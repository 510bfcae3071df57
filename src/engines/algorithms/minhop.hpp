#pragma once

// minhop: balanced shortest paths on one lane, with no thought for deadlock. A baseline that shows what safety costs.

#include <weft/engine.hpp>

#include "engines/balance/choice_grower.hpp"

namespace weft {

inline Routing route_minhop(const Fabric& fabric, const EngineOptions& options) {
  return {"minhop", route_within(fabric, shortest_choices(fabric), options.demand)};
}

}  // namespace weft
