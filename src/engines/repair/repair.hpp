#pragma once

// Re-routing after a loss.
//
// Where the engine's own rule still reaches every pair, the broken trees are taken from a fresh routing. Otherwise the
// buffers are ranked so that the old routes still rise, the backbone is joined up again, and the broken trees are
// mended within those ranks. The old and the new routes then share one order, which is most of what keeps a mix of them
// free of loops.

#include <weft/engine.hpp>

#include "routing/carry_over.hpp"

namespace weft {

struct Repair {
  Routing routing;
  bool strained = false;  // the detours crowd a channel so much that routing afresh may be worth its changes
};

// Keeps the engine, the SLs, and every entry that it can. Nothing if the routing is not Weft's own, or the fabric has
// gained cables, which only a fresh routing would put to use.
std::optional<Repair> repair(const Fabric& fabric, const CarriedOver& before, const EngineOptions& options);

// Moves the entries of a whole routing that the known traffic gains by, within its order of buffers. Returns false if
// it has no such order.
bool adapt(const Fabric& fabric, const EngineOptions& options, Routing& routing);

}  // namespace weft
