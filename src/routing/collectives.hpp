#pragma once

#include <span>

#include <weft/demand.hpp>

namespace weft {

// Flows that run at the same time, and how much that moment matters beside others.
struct Phase {
  std::vector<Flow> flows;
  double weight = 1;
};

// The phases of one job, whose weights add up to 1. A shift has one for each distance, so at most `most_shifts` of them
// are drawn.
std::vector<Phase> phases_of(Collective collective, std::span<const std::vector<EndpointId>> job,
                             std::size_t most_shifts, Random& random);

// Consecutive servers at a random place: that share of them, and at least two.
std::span<const std::vector<EndpointId>> random_job(const Servers& servers, std::size_t one_in, Random& random);

// The flows and jobs that are known to run. Each phase has the flows, and the next phase of each job.
std::vector<Phase> known_phases(const Demand& demand, Random& random);

// Of all three collectives on jobs of many sizes and places, until they hold about that many flows.
std::vector<Phase> sampled_phases(const Servers& servers, std::size_t flows, Random& random);

}  // namespace weft
