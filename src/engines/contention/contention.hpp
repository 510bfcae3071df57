#pragma once

// Keeping flows that run at the same time apart.

#include "engines/turns/make_safe.hpp"
#include "routing/collectives.hpp"

namespace weft {

// For the collectives of the options' servers. `balanced` routes for all pairs, and is not called if trunks do well.
RankedDraft arranged_on_tree(const Fabric& fabric, const Shape& tree, const EngineOptions& options,
                             const std::function<RankedDraft()>& balanced);
// On any other shape. The loads of the result are those of all pairs.
RankedDraft arranged(const Fabric& fabric, const EngineOptions& options, RankedDraft plain);

// Changes only the entries that the known flows and jobs gain by. The draft's loads must be of all pairs.
void adapt_to_known(const Fabric& fabric, const EngineOptions& options, RankedDraft& ranked);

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
