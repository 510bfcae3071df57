#pragma once

// Where a plan starts when the switches hold tables that this subnet manager did not finish sending.
//
// Their forwarding tables can be read back quickly, and their lanes and multicast trees cannot. So the first stage
// sends the same entries again, with no multicast between switches and with lanes under which they have no loop.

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

}  // namespace weft::control
