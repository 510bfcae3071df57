#pragma once

// Route, then check: the one way in which the command and the plugin get a routing.

#include <span>
#include <string>
#include <vector>

#include "check/verdict.hpp"
#include "engines/engine.hpp"
#include "support/setting.hpp"

namespace weft {

struct RouteRequest {
  std::string engine = "auto";
  EngineOptions options{};
};

// What `route` takes as flags and the plugin as `key=value`.
std::span<const Setting<RouteRequest>> route_settings();

// `auto`, then the registered engines.
std::vector<std::string> engine_names();

struct CheckedRouting {
  Routing routing;
  Verdict verdict;
  std::string reason{};  // why `auto` took this engine
  std::vector<std::string> warnings{};
};

// Throws Refusal if the engine does not fit. A routing that comes back may still have a bad verdict.
CheckedRouting route_and_check(const Fabric& fabric, const RouteRequest& request);

}  // namespace weft
