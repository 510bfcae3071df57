#pragma once

// Builds stages one after another, each with all that fits: first the goal's lanes and SLs, then entries, then the
// goal's multicast trees. Two different trees together have a ring, so the old one is first cut down to what they
// share.

#include <weft/update.hpp>

#include "update/growing_graph.hpp"

namespace weft {

// A copy can try another way from the same point.
class Stager {
 public:
  enum class Manner : std::uint8_t {
    entries_only,
    hitless,
    dropping,  // clears the entries that are stuck, and so always arrives
  };

  Stager(const Fabric& fabric, const Routing& held, const Routing& goal, const std::vector<ChannelId>& inactive);

  // Adds stages until the tables are these, or nothing more fits. Returns whether they are.
  bool reach(const ForwardingTables& tables, Manner manner);
  // The same until the last stage is the goal.
  bool finish(Manner manner);

  const Routing& now() const { return stages_.empty() ? *held_ : stages_.back().routing; }
  bool has_goals_lanes() const;
  std::vector<Stage>& stages() { return stages_; }

 private:
  bool add_stage(const ForwardingTables& tables, Manner manner);
  Dependencies mixed(const Routing& next, Uses uses) const;
  Dependencies widen_uses(const Routing& next);
  void switch_lanes(Routing& next, Dependencies& graph) const;
  void change_trees(Routing& next, GrowingGraph& graph, bool must_make_way) const;
  bool has_lanes_of_goal(const Routing& routing) const;
  bool has_trees_of_goal(const Routing& routing) const;

  const Fabric* fabric_;
  const Routing* held_;
  const Routing* goal_;
  std::vector<ChannelId> inactive_;
  unsigned vl_span_;
  Uses uses_;
  std::vector<Uses> unsafe_for_goal_;
  std::vector<Stage> stages_;
};

// What the switches hold, without the LIDs that are gone and what belongs to its engine.
Routing as_stage(const Fabric& fabric, const Routing& held);

}  // namespace weft
