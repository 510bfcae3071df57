#pragma once

// weave: safe, balanced routing for any fabric on one lane.
//
//  1. Balance the hosts' routes over shortest paths, ignoring deadlock.
//  2. Let that traffic choose the turns: rank the channels so that few routes take a forbidden turn, while all turns
//     of an escape tree stay allowed. The tree is what keeps every pair connected, switches included. Several are
//     tried, since an unlucky one forbids turns that hosts need.
//  3. If next to no route is forbidden, as on fat trees, keep the trees and mend them where they must change.
//     Otherwise negotiate: balance again over the allowed turns, let the routes that now crowd a channel weigh more,
//     improve the ranks, and repeat.
//  4. Relieve the busiest channels.

#include "engines/engine.hpp"

namespace weft {

Routing route_weave(const Fabric& fabric, const EngineOptions& options);

}  // namespace weft
