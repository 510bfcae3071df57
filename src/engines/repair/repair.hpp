#pragma once

// Re-routing that keeps what it can.
//
// Where lanes follow the SL and the engine's own rule still reaches every pair, the broken trees are taken from a fresh
// routing. Otherwise the buffers are ranked so that the old routes still rise, the backbone is joined up again, and the
// broken trees are mended within those ranks. Branches then move off the channels that this has crowded. The old and
// the new routes share one order, which is most of what keeps a mix of them free of loops.

#include <weft/engine.hpp>

#include "routing/carry_over.hpp"

namespace weft {

struct Repair {
  Routing routing;
  bool strained = false;  // the detours crowd a channel so much that routing afresh may be worth its changes
};

// Keeps the engine, the SLs, and every entry that it can. Nothing if the routing is not Weft's own, or the fabric has
// gained cables.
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

}  // namespace weft
