#pragma once

#include "diagnose/fault.hpp"

namespace weft {

// What is missing, new, moved, slower or replaced in `now`. A spec fixes no names or ports, so unless `now` follows
// them anyway, it is compared by its structure.
Faults differences(const Fabric& before, const Fabric& now);

}  // namespace weft
