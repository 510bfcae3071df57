#pragma once

#include "control/takeover.hpp"

namespace weft::control {

// Returns what is proven of the update, and on what assumptions.
std::string follow(const Update& update, Knowledge knowledge, Rollout& rollout);

// Finds the goal, and plans from what the switches hold unless the plan under way leads there. If it throws, the last
// goal and its plan stay.
void aim(State& state, Subnet& subnet, const Clues& clues, double now, Effects& effects);

}  // namespace weft::control
