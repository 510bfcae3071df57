#pragma once

// minhop: balanced shortest paths on one lane, with no thought for deadlock. A baseline that shows what safety costs.

#include "engines/choice_grower.hpp"
#include "engines/engine.hpp"

namespace weft {

inline Routing route_minhop(const Fabric& fabric, const EngineOptions& /*options*/) {
  return {"minhop", route_within(fabric, shortest_choices(fabric))};
}

}  // namespace weft
