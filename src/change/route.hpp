#pragma once

// The parts of `route_and_check`, which is the one way in which the command and the plugin get a routing.

#include <span>
#include <string>
#include <vector>

#include <weft/engine.hpp>
#include <weft/pipelines.hpp>
#include <weft/verify.hpp>

#include <weft/text.hpp>
#include "change/change.hpp"
#include "engines/algorithms/automatic.hpp"

namespace weft {

// The options, with the shape that the request's file states.
EngineOptions options_for(const Fabric& fabric, const RouteRequest& request);
// As `route_and_check`, without the check and without reading the files about traffic.
Chosen route_afresh(const Fabric& fabric, const RouteRequest& request);

// The request, set to recognise its fabric once. It then serves that one fabric only.
RouteRequest with_readings(RouteRequest request);

}  // namespace weft
