#pragma once

// Draining routes on the fabric without the drained cables, and restates the result for the whole one. A drained switch
// keeps one cable, for management. It is then a dead end, so no route between hosts passes it.

#include <weft/pipelines.hpp>

namespace weft {

using DrainedCables = std::vector<std::pair<Guid, Port>>;

Fabric without_cables(const Fabric& fabric, const DrainedCables& cables);

// Whether the switch or cable of this name exists, and pulling it would cost no route between hosts.
bool is_drained(const Fabric& fabric, const Routing& routing, const std::string& name);

// Calls `route` with what the request's drain leaves of the fabric. `held` is what the switches hold, if that is known.
// Throws Refusal, naming the hosts, if the drain would cut any off.
CheckedRouting around_drain(const Fabric& fabric, RouteRequest request, const Routing* held,
                            const std::function<CheckedRouting(const Fabric&, const RouteRequest&)>& route);

}  // namespace weft
