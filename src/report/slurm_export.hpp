#pragma once

#include <weft/diagnose.hpp>

namespace weft {

// For Slurm's topology/tree plugin, with each server under one leaf. Only a tree's levels carry over; any other fabric
// becomes its switches under their groups, if it has some, and those under one root.
std::string slurm_topology(const Fabric& fabric, const Shape& shape, const Roles& roles);
// For the topology/block plugin of Slurm 23.11 and later: a block for each of those leaves.
std::string slurm_blocks(const Fabric& fabric, const Shape& shape, const Roles& roles);
// About the hosts that they leave out.
std::vector<std::string> slurm_warnings(const Fabric& fabric);

}  // namespace weft
