#pragma once

// The choice that `auto` makes. Every routing that it returns is reply-safe.

#include <string>

#include <weft/engine.hpp>

namespace weft {

struct Chosen {
  Routing routing;
  std::string reason;
};

Chosen route_automatically(const Fabric& fabric, EngineOptions options);

}  // namespace weft
