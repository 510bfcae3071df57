#pragma once

// One cabling can have several readings. A spec says which is meant, and a dump does not.

#include "shape/shape.hpp"

namespace weft {

// Nothing unless the fabric comes from a spec that names one of the shapes.
std::optional<Shape> shape_of_spec(const Fabric& fabric);

// Adds a warning if the fabric has no spec, and its cabling fits another shape as well as this one.
void warn_of_other_readings(const Fabric& fabric, const Shape& shape, std::vector<std::string>& warnings);

}  // namespace weft
