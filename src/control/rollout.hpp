#pragma once

#include <weft/control.hpp>

namespace weft::control {

// What is known of the switches when they do not hold a finished routing of the state's.
struct Clues {
  Routing held{};           // their entries and lanes. Those that could not be read drop every packet
  std::set<Guid> silent{};  // the switches that could not be read, and carry traffic
  bool are_blank = false;
  std::optional<SavedRouting> last_known{};
  std::optional<SavedRouting> adopted{};
};

// Compares the saved state, which may be newer than this process's memory, with what the switches hold.
Clues take_over(State& state, Subnet& subnet, Log& log);

// Fills the rollout, and returns a sentence about the change. Rather than drop a working pair, it takes the goal that
// `keeping` makes of what the switches hold, if there is that choice.
std::string plan_from_switches(State& state, const Subnet& subnet, CheckedRouting& wanted, const Clues& clues,
                               const std::function<CheckedRouting(const Routing& held)>& keeping, Log& log);
// The stage that gives the switches what they hold, with these SLs if any will do.
Rollout::Ahead foothold(const Subnet& subnet, const PathSls& sls, const Clues& clues);

// Returns what is proven of the update, on what assumptions, and at what cost.
std::string follow(const Update& update, const Pause& pause, Rollout& rollout);

// Finds the goal, and plans from what the switches hold unless the plan under way leads there. If it throws, the last
// goal and its plan stay.
void aim(State& state, Subnet& subnet, const Clues& clues, Effects& effects);

// A stage that restores lost pairs, and is proven against all that switches in doubt may hold. Nothing if it would
// change nothing.
std::optional<Rollout::Ahead> stage_despite_doubts(const State& state, const Subnet& subnet);
// What a switch held before it was sent the last stage, by LID.
std::vector<Port> earlier_table(const Doubts& doubts, Guid at);

// In the state's folder.
inline std::string stage_folder(const std::string& state) { return state + "/stage"; }
inline std::string rebalance_file(const std::string& state) { return state + "/rebalance"; }
inline std::string status_file(const std::string& state) { return state + "/status.json"; }

// The name that a line of a drain file gives. Empty for a comment.
std::string drain_name(std::string_view line);
std::vector<std::string> read_drain_list(const std::string& file);
void write_status(Output& out, const State& state);
// In the text format of Prometheus.
void write_metrics(Output& out, const State& state);
std::uint64_t lost_pairs(const State& state);

}  // namespace weft::control
