#pragma once

// Moves flows that run at the same time off each other's channels.
//
// For one destination at a time, the flows through a switch are taken off their path and put on the cheapest one, by
// the prices of PhaseLoads. A switch that carries other flows to that destination keeps its entry. A move stands only
// if the tree still rises, which keeps the routing safe, and if it lifts no channel's all-pairs load past a limit.

#include "engines/turns/make_safe.hpp"
#include "routing/collectives.hpp"

namespace weft {

struct Separation {
  float highest_strain;  // under all-pairs traffic
  unsigned rounds;
  // For a demand that is known, and not a sample. The search then also takes moves that gain nothing, which is what
  // frees the last few flows, and at its end takes back every change that the result does not need.
  bool is_exact = false;
  std::uint64_t seed = 1;
};

// Returns the mean time of the phases afterwards; 1 if no flows share a link. The draft's loads must be of all pairs.
double separate(const Fabric& fabric, const std::vector<Phase>& phases, const Separation& how, RankedDraft& ranked);

}  // namespace weft
