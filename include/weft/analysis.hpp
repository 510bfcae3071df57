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

// One job's servers with their ports, rail by rail. A server that lacks an adapter has another of its own in that
// place.
struct PlacedJob {
  std::string name;
  Servers servers;  // in the order of their ranks
  Collective pattern = Collective::ring;
  bool crosses_rails = false;  // each port is then a rank of its own
};

// Flows that run at the same time share each link equally, a flow gets its smallest share, and a phase is as slow as
// its slowest flow. Adaptive groups split a flow evenly. Speeds are shares of the rate of the job's fastest port.
struct JobLoad {
  using Pair = std::pair<EndpointId, EndpointId>;
  struct SharedLink {
    ChannelId channel;
    std::uint64_t flows;              // of this job, in its busiest phase
    std::vector<Pair> examples{};     // the first few of those
    std::vector<std::string> jobs{};  // the others that use it
  };
  enum class Cause : std::uint8_t { none, lost, missing_adapter, slow_adapter, slow_cable, shared_link };

  Collective pattern{};
  std::size_t ports = 0;
  std::uint64_t flows = 0;
  std::uint64_t lost_flows = 0;
  double speed = 1;
  double mean_bandwidth = 1;
  double slowest_flow = 1;
  double gigabits = 0;               // for each port, on average; 0 if the speeds are unknown
  std::vector<SharedLink> shared{};  // links with more flows than they can carry at that rate, the most crowded first
  std::vector<Pair> lost{};          // the first 1,000 of the flows that have no route

  // What limits the slowest flow: a link between switches, or else a port.
  Cause cause = Cause::none;
  ChannelId bottleneck = no_id<ChannelId>;
  EndpointId port = no_id<EndpointId>;
};

// Each of the `others` loads the links as in the mean of its phases. Throws InputError for fewer than two ranks.
JobLoad job_load(const Fabric& fabric, const Routing& routing, const PlacedJob& job,
                 std::span<const PlacedJob> others = {});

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
  std::array<double, 4> speed{};
  std::array<double, 3> limit{};  // no routing does better, given the cables of each switch and each pod
  // With the cluster full of jobs whose servers lie between each other's.
  double scattered_ring = 0;
  double scattered_all_to_all = 0;
};

// Nothing for fewer than two servers.
std::optional<JobSpeeds> job_speeds(const Fabric& fabric, const ForwardingTables& tables, const Servers& servers);

struct JobRequest {
  std::string hosts;  // a Slurm host list; empty for no job
  std::string adapters = "*";
  Collective pattern = Collective::ring;
  bool crosses_rails = false;
};

// Throws InputError for a name that the fabric lacks.
PlacedJob place_job(const Fabric& fabric, const JobRequest& request);

// Nothing without a host list.
std::optional<JobLoad> load_of_job(const Fabric& fabric, const Routing& routing, const JobRequest& request);

// The job in the best order of ranks that was found, with servers of the pool in place of its own where that gains.
// Without `others` it cannot know what more links would meet, so it takes no more than the order by name does.
PlacedJob best_order(const Fabric& fabric, const Routing& routing, PlacedJob job, std::span<const PlacedJob> others,
                     const Servers& pool = {});

}  // namespace weft
