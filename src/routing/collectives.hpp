#pragma once

#include <span>

#include <weft/demand.hpp>

namespace weft {

// Flows that run at the same time, and how much that moment matters beside others.
struct Phase {
  std::vector<Flow> flows;
  double weight = 1;
};

struct TreePlace {
  std::optional<std::size_t> parent;
  std::vector<std::size_t> children;
};
TreePlace place_in_double_tree(std::size_t rank, std::size_t ranks, unsigned tree);

// Who sends to whom in each phase, and at what share of a link.
using RankPair = std::pair<std::size_t, std::size_t>;
struct RankPhases {
  std::vector<std::vector<RankPair>> phases;
  double share = 1;
};
RankPhases rank_phases(Collective collective, std::size_t ranks, std::size_t most_shifts, Random& random);

// The phases of one job, whose weights add up to 1. A shift has one for each distance, so at most `most_shifts` of them
// are drawn. A flow's weight is the share of its sender's link that it would fill.
std::vector<Phase> phases_of(Collective collective, std::span<const std::vector<EndpointId>> job,
                             std::size_t most_shifts, Random& random);

// Consecutive servers at a random place: that share of them, and at least two.
std::span<const std::vector<EndpointId>> random_job(const Servers& servers, std::size_t one_in, Random& random);

// Jobs that fill most of a cluster, in short runs of servers that lie between each other's, as some schedulers leave
// them.
std::vector<Servers> scattered_jobs(const Servers& servers, std::size_t largest, Random& random);

// The flows and jobs that are known to run, but for all-to-all. Each phase has the flows, and the next phase of each
// job.
std::vector<Phase> known_phases(const Demand& demand, Random& random);
// Those of the jobs that run an all-to-all or may. One host of each switch sends for all that are there.
std::vector<Flow> all_to_all_flows(const Fabric& fabric, const std::vector<Job>& jobs);

// Of rings, shifts and butterflies on jobs of many sizes and places, until they hold about that many flows.
std::vector<Phase> sampled_phases(const Servers& servers, std::size_t flows, Random& random);

}  // namespace weft
