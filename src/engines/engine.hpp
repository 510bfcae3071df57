#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "routing/routing.hpp"

namespace weft {

struct EngineOptions {
  unsigned vls = 4;  // the most that the routing may use
  unsigned sls = 16;
  std::uint64_t seed = 1;
};

// `route` throws Refusal if the engine does not fit the fabric or the budget. It need not check its result.
struct Engine {
  std::string_view name;
  std::string_view summary;
  Routing (*route)(const Fabric&, const EngineOptions&);
};

std::span<const Engine> engines();

}  // namespace weft
