#pragma once

#include <weft/topology.hpp>

namespace weft {

// For Slurm's topology/tree plugin. Only a tree's levels carry over; any other fabric becomes its switches under their
// groups, if it has some, and those under one root.
std::string slurm_topology(const Fabric& fabric, const Shape& shape);
// About the hosts that it leaves out.
std::vector<std::string> slurm_warnings(const Fabric& fabric);

std::string graphviz_text(const Fabric& fabric, const Shape& shape);

}  // namespace weft
