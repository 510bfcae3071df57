#pragma once

#include <weft/control.hpp>

namespace weft::control {

// What is known of the switches' past, when they do not hold a finished routing of the state's.
struct Clues {
  std::optional<SavedRouting> last_known{};
  std::optional<SavedRouting> adopted{};
};

// Compares the saved state, which may be newer than this process's memory, with what the switches hold.
Clues take_over(State& state, Subnet& subnet, Log& log);

bool switches_are_blank(const Subnet& subnet);

// Fills the rollout, and returns a sentence about the change.
std::string plan_from_switches(State& state, const Subnet& subnet, const Routing& goal, const Clues& clues, Log& log);

// Returns what is proven of the update, and on what assumptions.
std::string follow(const Update& update, Knowledge knowledge, Rollout& rollout);

// Finds the goal, and plans from what the switches hold unless the plan under way leads there. If it throws, the last
// goal and its plan stay.
void aim(State& state, Subnet& subnet, const Clues& clues, double now, Effects& effects);

}  // namespace weft::control
