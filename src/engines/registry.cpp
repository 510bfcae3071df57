#include <array>

#include "engines/engine.hpp"
#include "engines/weave.hpp"

namespace weft {

std::span<const Engine> engines() {
  static constexpr std::array registry{
      Engine{"weave", "any fabric, whole or damaged, on 1 VL", route_weave},
  };
  return registry;
}

}  // namespace weft
