// The cables that break the pattern of the others, for a fabric that comes with no plan.
#pragma once

#include <weft/demand.hpp>
#include <weft/topology.hpp>

#include "diagnose/fault.hpp"

namespace weft {

// One for each cable that is missing, miscabled or slow.
Faults cabling_faults(const Fabric& fabric, const Shape& shape, const Roles& roles);

// The shape's levels, but a switch stays on its own when one stray cable brings it closer to the leaves.
IdVector<SwitchId, std::uint32_t> intended_levels(const Fabric& fabric, const Shape& tree);
Faults tree_faults(const Fabric& fabric, const Shape& tree, const Roles& roles);
Faults rail_faults(const Fabric& fabric, const Roles& roles);

}  // namespace weft
