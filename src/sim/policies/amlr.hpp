#pragma once

// AMLR: our reconstruction from the abstract of Zhu, Gu, Yu and Sun, IEEE Communications Letters 25(11).
//
// Level 1 is the minimal route. Level 2 detours through another group over one of the source switch's own global links,
// and level 3 over a neighbour's. A packet takes the lowest level that is not congested, as far as its source switch
// knows from its own ports and from its neighbours' notices.
//
// A detour takes two global links where the minimal route takes one. So it takes only links that carry clearly less
// minimal traffic, and evenly spread traffic stays minimal however heavy it is.
//
// Congestion at a destination cannot be routed around. There the sources slow down; see throttle.hpp.

#include <weft/policy.hpp>

#include "sim/core/parameters.hpp"

namespace weft::sim {

std::unique_ptr<Policy> make_amlr(const Fabric& fabric, const Shape& shape, const Model& model);

std::span<const Parameter> amlr_parameters();

}  // namespace weft::sim
