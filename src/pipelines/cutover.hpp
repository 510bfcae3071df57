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
  Verdict of_old{};
  Verdict of_new{};
  Knowledge knowledge{};  // what the plan rests on. If any of it is unknown, there is no plan

  Standing standing() const;
};

// Throws InputError if the two fabrics share no switch.
CarriedOver carry_over_for_cutover(const Fabric& earlier, const Routing& routing, const Fabric& fabric);

Cutover plan_cutover(const SavedRouting& before, SavedRouting after);

// The same goal, as `reroute` gives it under that `EngineOptions::variant`.
using Variants = std::function<CheckedRouting(unsigned variant)>;

// The plan for a re-route, which may change the goal for one that is quicker to reach. The last stages of a repair
// often only tidy up, so it ends at the first that serves every LID with nearly the same load. If that still takes
// long, it tries other repairs.
Update plan_reroute(const Fabric& fabric, const CarriedOver& before, CheckedRouting& checked,
                    const Variants& variants = nullptr, const std::vector<ChannelId>& inactive = {});

// As `reroute`, with the goal that the plan for it would have.
CheckedRouting reroute_as_planned(const Fabric& fabric, const RouteRequest& request, const Fabric& earlier,
                                  const Routing& routing);

}  // namespace weft
