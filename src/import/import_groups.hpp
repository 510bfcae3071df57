#pragma once

#include <string>

#include <weft/routing.hpp>

namespace weft {

// Puts together what the file of groups, which may be an empty name, and the fabric's dump say about adaptive routing.
// What neither tells is unknown if something speaks for adaptive routing, and otherwise assumed. A routing without
// tables gets the file's static ports.
void import_groups(const std::string& file, const Fabric& fabric, Routing& routing);

}  // namespace weft
