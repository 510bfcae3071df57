#include <array>

#include <weft/engine.hpp>

#include "engines/algorithms/dragonfly_engines.hpp"
#include "engines/algorithms/ecube.hpp"
#include "engines/algorithms/minhop.hpp"
#include "engines/algorithms/updown.hpp"
#include "engines/algorithms/weave.hpp"

namespace weft {

std::span<const Engine> engines() {
  constexpr EngineTraits one_lane{.sets_lanes = false, .sets_sls = false};
  static constexpr std::array registry{
      Engine{"weave", "any fabric, whole or damaged, on 1 to 8 VLs and 1 SL", route_weave, {.sets_sls = false}},
      Engine{"dla", "dragonflies, on 2 VLs and 1 SL", route_dla, dla_traits},
      Engine{"d3r", "dragonflies, on 2 VLs and 2 SLs; not reply-safe", route_d3r, d3r_traits},
      Engine{"d3r3", "dragonflies, on 3 VLs and 3 SLs; not reply-safe", route_d3r3, d3r_traits},
      Engine{"ecube", "tori and meshes in dimension order, on 2 VLs and up to 16 SLs", route_ecube, ecube_traits},
      Engine{"updown", "any fabric by up*/down*, on 1 VL", route_updown, one_lane},
      Engine{"flexible", "any fabric by up*/down* with its bans moved, on 1 VL", route_flexible, one_lane},
      Engine{"minhop",
             "shortest paths; a baseline that may deadlock",
             route_minhop,
             {.may_loop = true, .sets_lanes = false, .sets_sls = false}},
  };
  return registry;
}

EngineTraits traits_of(std::string_view engine) {
  for (const Engine& each : engines()) {
    if (each.name == engine) return each.traits;
  }
  return {};
}

}  // namespace weft
