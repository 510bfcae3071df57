#pragma once

#include <string>

#include <weft/routing.hpp>

namespace weft {

// Puts together what the file of groups, which may be an empty name, and the fabric's dump say about adaptive routing.
// What neither tells becomes an unknown, or an assumption if nothing speaks for adaptive routing but `may_adapt`.
// A routing without tables gets the file's static ports.
void import_groups(const std::string& file, bool may_adapt, const Fabric& fabric, Routing& routing);

}  // namespace weft
