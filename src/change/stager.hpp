#pragma once

// Builds stages one after another, each with all that fits: first the goal's lanes and SLs, then entries, then the
// goal's multicast trees. Two different trees together have a ring, so the old one is first cut down to what they
// share.

#include <weft/update.hpp>

#include <memory>
#include "change/moves.hpp"

namespace weft {

// A copy can try another way from the same point.
class Stager {
 public:
  // What a stage may do.
  enum class MayChange : std::uint8_t {
    entries,
    entries_without_multicast,  // the trees are cut, so that they are in nobody's way
    everything,
    everything_and_drop,  // the entries that are stuck are cleared, so it always arrives
  };

  // The rules on bridges and inactive channels hold for the first stage.
  Stager(const Fabric& fabric, const Routing& held, const Routing& goal, MoveRules rules);

  // Adds stages until the tables are these, or nothing more fits. Returns whether they are.
  bool reach(const ForwardingTables& tables, MayChange may_change);
  // The same until the last stage is the goal.
  bool finish(MayChange may_change, std::size_t most_stages = SIZE_MAX);
  // Adds at most this many stages that head for these tables, with no multicast in their way. Returns whether it
  // has added any.
  bool approach(const ForwardingTables& tables, unsigned stages);
  void set_sidesteps(bool sidesteps) { rules_.sidesteps = sidesteps; }

  // See `restoring_stage`. The goal is what was sent.
  Stage restoring(const IdVector<SwitchId, bool>& frozen);

  const Routing& now() const { return stages_.empty() ? *held_ : stages_.back().routing; }
  bool has_goals_lanes() const;
  bool has_bridged() const { return has_bridged_; }
  std::vector<Stage>& stages() { return stages_; }

 private:
  bool add_stage(const ForwardingTables& tables, MayChange may_change);
  GrowingGraph mixed(const Routing& before, const Routing& next, Uses uses) const;
  const Dependencies* goals_dependencies(Uses uses);
  void reserve_for_goal(GrowingGraph& graph);
  GrowingGraph widen_uses(const Routing& next);
  void switch_lanes(Routing& next, GrowingGraph& graph) const;
  void change_trees(Routing& next, GrowingGraph& graph, bool must_make_way) const;
  bool has_lanes_of_goal(const Routing& routing) const;
  bool has_trees_of_goal(const Routing& routing) const;

  const Fabric* fabric_;
  const Routing* held_;
  const Routing* goal_;
  MoveRules rules_;
  unsigned vl_span_;
  bool has_bridged_ = false;
  std::size_t most_stages_ = SIZE_MAX;
  std::vector<std::pair<Uses, std::shared_ptr<const Dependencies>>> of_goal_;  // as far as it has been asked
  std::vector<Stage> stages_;
};

// What the switches hold, without the LIDs that are gone and what belongs to its engine.
Routing as_stage(const Fabric& fabric, const Routing& held);

}  // namespace weft
