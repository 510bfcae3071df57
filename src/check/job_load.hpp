#pragma once

#include <string>

#include "routing/routing.hpp"

namespace weft {

enum class JobPattern : std::uint8_t { ring, rail_rings, all_to_all, shift };
std::vector<std::string> job_pattern_names();

// Flows that run at the same time share each link equally, and a flow gets its smallest share. The shift pattern has a
// phase for each distance; the others have one.
struct JobLoad {
  struct SharedLink {
    ChannelId channel;
    std::uint64_t flows;  // in its busiest phase
  };

  JobPattern pattern{};
  std::size_t ports = 0;
  std::uint64_t flows = 0;
  std::uint64_t lost_flows = 0;
  // As shares of what the sender's own link would allow.
  double mean_bandwidth = 1;
  double slowest_flow = 1;
  double gigabits = 0;               // for each port, on average; 0 if the speeds are unknown
  std::vector<SharedLink> shared{};  // links with more flows than they can carry at that rate, the most crowded first
  std::vector<std::pair<EndpointId, EndpointId>> lost{};  // the first 1,000 of the flows that have no route
};

// `servers` holds each server's ports, rail by rail.
JobLoad job_load(const Fabric& fabric, const ForwardingTables& tables,
                 const std::vector<std::vector<EndpointId>>& servers, JobPattern pattern);

}  // namespace weft
