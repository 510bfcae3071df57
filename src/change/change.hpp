#pragma once

#include <weft/change.hpp>

#include "routing/carry_over.hpp"

namespace weft {

Change change_between(const Fabric& fabric, const CarriedOver& before, const Routing& after);

// The second half of `next`, for a goal from elsewhere. It may change a repair for one that is quicker to reach.
std::optional<Update> plan_to(const Held& held, const Fabric& fabric, const Site& site, CheckedRouting& goal);

}  // namespace weft
