#pragma once

// From a routing that is balanced for all pairs to one that suits the jobs as well.
//
// A tree is also routed by trunks, and the routing under which a sample of collectives runs faster is kept. On any
// shape the search of separate.hpp then improves it, for that sample or for the traffic that is known to run.

#include <weft/engine.hpp>

#include "engines/turns/make_safe.hpp"

namespace weft {

// `balanced` routes for a demand with no thought for phases. On a large tree it is not called if trunks do well.
RankedDraft arranged_for_jobs(const Fabric& fabric, const EngineOptions& options,
                              const std::function<RankedDraft(const Demand&)>& balanced);

// Changes only the entries that the known flows and jobs gain by. The draft's loads must be of all pairs.
void adapt_to_known(const Fabric& fabric, const EngineOptions& options, RankedDraft& ranked);

}  // namespace weft
