#pragma once

#include <weft/policy.hpp>

#include "sim/core/parameters.hpp"

namespace weft::sim {

// Local, global, local on a dragonfly, dimension order on a whole torus or mesh, and random shortest paths elsewhere.
// It needs no tables, and so no LIDs.
std::unique_ptr<Policy> make_minimal(const Fabric& fabric, const Shape& shape, const Model& model);

std::span<const Parameter> minimal_parameters();

}  // namespace weft::sim
