#pragma once

// The parts of `next`.

#include <weft/change.hpp>

#include "engines/algorithms/algorithms.hpp"
#include "routing/carry_over.hpp"

namespace weft {

// A repair or drain aims at a plan of no more than this.
inline constexpr std::size_t gentle_stages = 4;

Change change_between(const Fabric& fabric, const CarriedOver& before, const Routing& after);

// The second half of `next`, for a goal from elsewhere. It may change a repair for one that is quicker to reach.
Next plan_to(const Held& held, const Fabric& fabric, const Site& site, CheckedRouting goal);

// For a subnet manager that brings up the `inactive` channels only once their switches have the next stage.
CarriedOver carry_over_live(const Fabric& earlier, const Routing& routing, const Fabric& fabric,
                            const std::vector<ChannelId>& inactive);

// The options, with the shape that the request's file states.
EngineOptions options_for(const Fabric& fabric, const RouteRequest& request);
// As `route_and_check`, without the check and without reading the files about traffic.
Chosen route_afresh(const Fabric& fabric, const RouteRequest& request);

// The request, set to recognise its fabric once. It then serves that one fabric only.
RouteRequest with_readings(RouteRequest request);

using DrainedCables = std::vector<std::pair<Guid, Port>>;

Fabric without_cables(const Fabric& fabric, const DrainedCables& cables);

// Whether the switch or cable of this name exists, and pulling it would cost no route between hosts.
bool is_drained(const Fabric& fabric, const Routing& routing, const std::string& name);

// Throws unless it could be drained beside the others, of which those that cannot be are ignored.
void require_drainable(const Fabric& fabric, const std::vector<std::string>& others, const std::string& name);

// Calls `route` with what the request's drain leaves of the fabric. `held` is what the switches hold, if that is known.
// Throws Refusal, naming the hosts, if the drain would cut any off.
CheckedRouting around_drain(const Fabric& fabric, RouteRequest request, const Routing* held,
                            const std::function<CheckedRouting(const Fabric&, const RouteRequest&)>& route);

// Whether its backbone fails to join some switches that cables join.
bool cuts_multicast(const Fabric& fabric, const Routing& routing);

// The two halves of `plan_update`, for a caller that may choose another goal.

struct DirectWay {
  std::vector<Stage> stages;
  bool arrives;
};

// Moves entries only to where the goal has them, for as long as any can move.
DirectWay direct_way(const Fabric& fabric, const Routing& held, const Routing& goal,
                     const std::vector<ChannelId>& inactive);

// For stages that arrive at the goal. Throws Refusal if they fail their check.
Update checked_update(const Fabric& fabric, const Routing& held, const Routing& goal, std::vector<Stage> stages);

// One stage that gives routes to as many lost pairs as it can, and moves none that works. It starts from `sent`, and
// leaves its lanes and the entries of the `frozen` switches alone, since those may still be as in `held`.
Stage restoring_stage(const Fabric& fabric, const Routing& held, const Routing& sent,
                      const IdVector<SwitchId, bool>& frozen);

// Any routing, on its own lanes and SLs, with routes for what has come or changed since. It may still lose pairs.
Routing extended(const Fabric& earlier, const Routing& routing, const Fabric& fabric);

// The request with what its files say about servers, flows and jobs, in place of their names.
RouteRequest with_files_read(const Fabric& fabric, RouteRequest request, std::vector<std::string>& warnings);

}  // namespace weft
