#pragma once

// Route, then check: the one way in which the command and the plugin get a routing.

#include <span>
#include <string>
#include <vector>

#include "check/verdict.hpp"
#include "engines/automatic.hpp"
#include "engines/engine.hpp"
#include "jobs/change.hpp"
#include "support/setting.hpp"

namespace weft {

struct RouteRequest {
  std::string engine = "auto";
  EngineOptions options{};
  std::string shape_file{};
  std::optional<Engine> own_engine{};  // a program's own, in place of `engine`
  bool needs_loads = true;
  // Under auto, a torus gets ecube's SLs even while damage calls for other routes. They then follow from the fabric
  // alone, so a standby subnet manager arrives at the same ones.
  bool standing_sls = false;
};

// What `route` takes as flags and the plugin as `key=value`.
std::span<const Setting<RouteRequest>> route_settings();

// `auto`, then the registered engines.
std::vector<std::string> engine_names();

// What the file states, or without one what the cabling shows.
Shape shape_of(const Fabric& fabric, const std::string& shape_file);

struct CheckedRouting {
  Routing routing;
  Verdict verdict;
  std::string reason{};  // why `auto` took this engine
  std::vector<std::string> warnings{};
  std::optional<Change> change{};  // from an earlier routing, if one was given
};

// Throws Refusal if the engine does not fit. A routing that comes back may still have a bad verdict.
CheckedRouting route_and_check(const Fabric& fabric, const RouteRequest& request);

// The options, with the shape that the request's file states.
EngineOptions options_for(const Fabric& fabric, const RouteRequest& request);
// As `route_and_check`, without the check.
Chosen route_afresh(const Fabric& fabric, const RouteRequest& request);

}  // namespace weft
