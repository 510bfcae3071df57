#pragma once

#include "diagnose/port_readings.hpp"

namespace weft {

struct CongestionRoot {
  SenderId port;
  bool is_refused;  // it waits itself, for a host that takes too little
  std::vector<SenderId> victims{};
  std::uint64_t waits = 0;  // their PortXmitWait together
  double lost_time = 0;     // the same in one unit for all speeds
};

// The worst first.
std::vector<CongestionRoot> congestion_roots(const Fabric& fabric, const Routing& routing, const PortMap& ports,
                                             const PortReadings& readings);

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
