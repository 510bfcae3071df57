#pragma once

#include <weft/pipelines.hpp>
#include <weft/update.hpp>
#include "routing/carry_over.hpp"

namespace weft {

// All that `update` reports.
struct Cutover {
  Fabric fabric;
  Update update;
  Change change;                // from the old routing to the new
  std::vector<Change> changes;  // into each stage
  std::vector<std::string> assumptions;
};

// Throws InputError if the two fabrics share no switch.
CarriedOver carry_over_for_cutover(const Fabric& earlier, const Routing& routing, const Fabric& fabric);

Cutover plan_cutover(const SavedRouting& before, SavedRouting after);

// The plan for a re-route. The last stages of a repair often only tidy up, so `checked` becomes the second stage if
// that already serves every LID, with as good a verdict and nearly the same load.
Update plan_reroute(const Fabric& fabric, const CarriedOver& before, CheckedRouting& checked,
                    const std::vector<ChannelId>& inactive = {});

}  // namespace weft
