#pragma once

#include <weft/verify.hpp>

#include "diagnose/port_readings.hpp"

namespace weft {

struct Evidence {
  Counters counters;
  std::optional<Counters> earlier{};
  Reachability reach{};
  std::vector<EndpointId> job{};  // empty for the whole fabric
};

// What to fix, worst first.
Faults health_faults(const Fabric& fabric, const Routing& routing, const Evidence& evidence,
                     std::vector<std::string>& warnings);

}  // namespace weft
