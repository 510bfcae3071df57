#pragma once

// Judges a routing from its finished tables alone. Nothing in this folder is shared with an engine.

#include "check/verdict.hpp"
#include "routing/routing.hpp"

namespace weft {

struct CheckOptions {
  bool needs_loads = true;          // without them, a sound routing can be proven many times faster
  const Routing* before = nullptr;  // what the switches hold until they get this routing, in the ids of this fabric
};

Verdict check(const Fabric& fabric, const Routing& routing, const CheckOptions& options = {});

// Whether the forwarding tables stay free of credit loops when every packet shares one VL, between all LIDs.
bool safe_on_one_lane(const Fabric& fabric, const ForwardingTables& tables);

// Whether they stay so whichever trees carry multicast. Only cabling without rings is ever proven that way.
bool safe_with_any_multicast_tree(const Fabric& fabric, const ForwardingTables& tables);

}  // namespace weft
