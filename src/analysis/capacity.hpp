#pragma once

#include <weft/topology.hpp>

namespace weft {

// The rate into a switch from below over its rate upwards.
struct Oversubscription {
  double usual;  // the median of the level
  double worst;
};
// For each level of a tree but the top, from the leaves up.
std::vector<Oversubscription> oversubscription(const Fabric& fabric, const Shape& shape);

// Switch ports without a cable, for each level; one figure if the shape has no levels.
std::vector<std::uint64_t> free_ports(const Fabric& fabric, const Shape& shape);

}  // namespace weft
