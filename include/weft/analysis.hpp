#pragma once

// How fast a routing is, worked out from its tables without simulation.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <array>
#include <optional>
#include <weft/demand.hpp>
#include <weft/fabric.hpp>
#include <weft/routing.hpp>

namespace weft {

// What the cabling alone says about any routing.

struct ShortestPaths {
  std::uint64_t total_hops = 0;  // over ordered pairs of connected hosts
  std::uint64_t load_bound = 0;
};

// The bound is the largest of three, in each piece of the fabric:
//  - the mean load if every route were shortest;
//  - a switch's own traffic spread evenly over its cables;
//  - for a switch with one neighbour, whole destinations spread over its cables, since a table has one port per LID.
ShortestPaths shortest_paths(const Fabric& fabric);

// The number of hosts in each piece.
std::vector<std::uint64_t> hosts_per_piece(const Fabric& fabric);

// Of the routes between hosts that arrive, to each host's base LID.
struct Loads {
  IdVector<ChannelId, std::uint64_t> routes;
  std::uint64_t max_load = 0;
  std::uint64_t load_bound = 0;  // no routing that connects every pair has a lower max_load
  double stretch = 1;
  unsigned max_hops = 0;
};

// Under adaptive groups they are those of `spread_load`.
Loads loads_of(const Fabric& fabric, const Routing& routing);
// Those that lie on a shortest way between hosts, and that no route crosses.
std::vector<SwitchId> idle_switches(const Fabric& fabric, const Loads& loads);
// The same routes by the tables alone, and a lost one as far as it gets.
IdVector<ChannelId, std::uint64_t> routes_started(const Fabric& fabric, const ForwardingTables& tables);

// The mean, over seeded random permutations of the hosts and over their flows, of the share of its own link's
// rate that a flow gets on its most crowded channel. A flow that does not arrive counts as 0.
double permutation_bandwidth(const Fabric& fabric, const ForwardingTables& tables, std::uint64_t seed = 1);

// Appends the flow's channels, or nothing if it does not arrive.
bool append_route(const Fabric& fabric, const ForwardingTables& tables, EndpointId source, EndpointId destination,
                  std::vector<ChannelId>& channels);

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
  ChannelId bottleneck = no_id<ChannelId>;  // what limits the slowest flow, if a link between switches does
};

// `servers` holds each server's ports, rail by rail.
JobLoad job_load(const Fabric& fabric, const ForwardingTables& tables,
                 const std::vector<std::vector<EndpointId>>& servers, JobPattern pattern);

// The weight that crosses each channel, on the way to the hosts' base LIDs. A route that does not arrive adds nothing.
IdVector<ChannelId, double> load_under(const Fabric& fabric, const ForwardingTables& tables, const Demand& demand);

// The routes between these hosts' base LIDs that cross each channel. Where a switch has several ways, each gets an
// equal share.
IdVector<ChannelId, double> spread_load(const Fabric& fabric, const Routing& routing,
                                        const std::vector<EndpointId>& hosts);

// How fast collectives run, as a share of their speed if every flow had a link as fast as the job's fastest port to
// itself. A phase is as slow as its slowest flow. Each is a mean over seeded jobs, one at a time, on an eighth to all
// of the servers.
struct JobSpeeds {
  std::size_t servers = 0;
  std::size_t rails = 0;
  // By `Collective`.
  std::array<double, 3> speed{};
  std::array<double, 3> limit{};  // no routing does better, given the cables of each switch and each pod
};

// Nothing for fewer than two servers.
std::optional<JobSpeeds> job_speeds(const Fabric& fabric, const ForwardingTables& tables, const Servers& servers);

struct JobRequest {
  std::string hosts;  // a Slurm host list; empty for no job
  std::string adapters = "*";
  JobPattern pattern = JobPattern::ring;
};

// Nothing without a host list.
std::optional<JobLoad> load_of_job(const Fabric& fabric, const Routing& routing, const JobRequest& request);

}  // namespace weft
