#pragma once

// Up*/down* and flexible routing, on one lane for any fabric: our reconstructions from the abstracts of Sancho et al.
//
// updown numbers the switches by a search from a root. A route goes to lower numbers and then to higher ones. Tables
// see only the destination, so a switch that some route enters going down must itself go on down; growing each tree
// outwards from its destination ensures that. A few central roots are tried, and the least loaded is kept.
//
// Up*/down* breaks both directions of a cycle at the same switch. flexible starts from the depth-first numbering and
// moves each one-way ban to where it costs least, keeping the dependencies acyclic and every pair connected.

#include <weft/engine.hpp>

namespace weft {

Routing route_updown(const Fabric& fabric, const EngineOptions& options);
Routing route_flexible(const Fabric& fabric, const EngineOptions& options);

}  // namespace weft
