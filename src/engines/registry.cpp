#include <array>

#include "engines/dragonfly_engines.hpp"
#include "engines/ecube.hpp"
#include "engines/engine.hpp"
#include "engines/minhop.hpp"
#include "engines/updown.hpp"
#include "engines/weave.hpp"

namespace weft {

std::span<const Engine> engines() {
  static constexpr std::array registry{
      Engine{"weave", "any fabric, whole or damaged, on 1 to 8 VLs and 1 SL", route_weave},
      Engine{"dla", "dragonflies, on 2 VLs and 1 SL", route_dla},
      Engine{"d3r", "dragonflies, on 2 VLs and 2 SLs; not reply-safe", route_d3r},
      Engine{"d3r3", "dragonflies, on 3 VLs and 3 SLs; not reply-safe", route_d3r3},
      Engine{"ecube", "tori and meshes in dimension order, on 2 VLs and up to 16 SLs", route_ecube},
      Engine{"updown", "any fabric by up*/down*, on 1 VL", route_updown},
      Engine{"flexible", "any fabric by up*/down* with its bans moved, on 1 VL", route_flexible},
      Engine{"minhop", "shortest paths; a baseline that may deadlock", route_minhop},
  };
  return registry;
}

}  // namespace weft
