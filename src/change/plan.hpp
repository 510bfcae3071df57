#pragma once

// The two halves of `plan_update`, for a caller that may choose another goal.

#include <weft/update.hpp>

namespace weft {

struct DirectWay {
  std::vector<Stage> stages;
  bool arrives;
};

// Moves entries only to where the goal has them, for as long as any can move.
DirectWay direct_way(const Fabric& fabric, const Routing& held, const Routing& goal,
                     const std::vector<ChannelId>& inactive);

// For stages that arrive at the goal. Throws Refusal if they fail their check.
Update checked_update(const Fabric& fabric, const Routing& held, const Routing& goal, std::vector<Stage> stages);

}  // namespace weft
