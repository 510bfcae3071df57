#pragma once

#include "engines/balance/channel_loads.hpp"
#include "engines/turns/lane_plan.hpp"
#include "routing/carry_over.hpp"

namespace weft {

struct Repair {
  Routing routing;
  bool strained = false;  // the detours crowd a channel so much that routing afresh may be worth its changes
};

// Keeps the engine, the SLs, and every entry that it can. Tables that are not Weft's own become weave's. Nothing if
// one of its own routings has gained cables.
std::optional<Repair> repair(const Fabric& fabric, const CarriedOver& before, const EngineOptions& options);
// For a fabric that has gained cables. They take the lanes and turns that they have in `fresh`, as far as the old
// routes allow, and only the routes that keep the busiest channel above its load there.
std::optional<Repair> repair_beside(const Fabric& fabric, const CarriedOver& before, const EngineOptions& options,
                                    const Routing& fresh);

// Ranks the buffers anew for a routing with lanes by turn whose routes and backbone together have no loop.
void rank_buffers(const Fabric& fabric, Routing& routing);

// Moves the entries of a whole routing that the known traffic gains by, within its order of buffers. Returns false if
// it has no such order.
bool adapt(const Fabric& fabric, const EngineOptions& options, Routing& routing);

// Routes that ended at a switch with no next channel, and now go on from there.
struct Resumed {
  SwitchId at;
  std::uint32_t routes;
};

// Makes the tree whole and rising. Gives up, with the tree half mended, if that takes more than one new channel for
// each faulty switch or would move a route that is not lost.
std::optional<std::vector<Resumed>> mend_locally(const Fabric& fabric, const TurnOrder& order,
                                                 const ChannelLoads& traffic, SwitchId home, Tree& tree);

void add_resumed(const Fabric& fabric, const Tree& tree, const std::vector<Resumed>& resumed, ChannelLoads& traffic);

}  // namespace weft
