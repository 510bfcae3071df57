#pragma once

// The goal, the stage of the way there that the switches were last sent, and the stages still ahead.

#include <deque>

#include <weft/update.hpp>

#include "opensm/goal.hpp"
#include "opensm/lanes.hpp"
#include "pipelines/lifetimes.hpp"

namespace weft::opensm {

class Rollout {
 public:
  explicit Rollout(osm_opensm_t& osm) : osm_(osm) {}

  // For a subnet manager that has just started, or was not master. It loads the state, which may be newer than this
  // process's memory, and compares it with what has been read back from the switches.
  void take_over(const PluginOptions& options);
  // Plans from what the switches hold, unless the plan under way leads there. Returns a sentence about the change.
  std::string aim_at(Goal goal, const Pause& pause);
  // Returns false if the goal is reached already.
  bool next_stage();
  void save(const std::string& folder);

  const Goal* goal() const { return goal_ ? &*goal_ : nullptr; }
  // Null until it is known what the switches hold.
  const Installed* installed() const { return installed_ ? &*installed_ : nullptr; }
  const Routing* upcoming() const { return ahead_.empty() ? nullptr : &ahead_.front().first; }
  std::size_t stage() const { return stages_ - ahead_.size(); }
  std::size_t stages() const { return stages_; }
  std::uint64_t waiting_pairs() const { return waiting_pairs_; }
  bool is_proven() const { return is_proven_; }

 private:
  std::string plan_from_stage(Goal& goal, const Knowledge& knowledge);
  std::string plan_from_switches(const Goal& goal, Knowledge knowledge);
  // Returns what is proven of it, and on what assumptions.
  std::string follow(Update update, Knowledge knowledge);
  void guess_lanes();
  void jump_to(const Goal& goal);

  osm_opensm_t& osm_;
  std::optional<Goal> goal_;
  std::optional<Installed> installed_;
  std::optional<SavedRouting> last_known_;  // a stage that the switches may no longer hold
  std::optional<SavedRouting> adopted_;
  std::deque<std::pair<Routing, std::uint64_t>> ahead_;  // each with the pairs that wait in it
  std::size_t stages_ = 0;
  std::uint64_t waiting_pairs_ = 0;
  bool is_proven_ = false;
  bool goal_is_saved_ = true;
};

}  // namespace weft::opensm
