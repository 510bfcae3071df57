#pragma once

#include "engines/turns/mixed_traffic.hpp"

namespace weft {

// Changes single entries of the next stage, as far as no mix with the earlier one can then loop or circle.
class EntryTrials {
 public:
  // The graph holds the dependencies of the two routings' mix, and grows with each change.
  EntryTrials(const Fabric& fabric, const Routing& before, Routing& next, Uses uses, GrowingGraph& graph);

  void turn_to(TargetId target);
  // For a switch that still has its earlier entry. Returns whether it has taken this one.
  bool try_entry(SwitchId at, Port port);

 private:
  bool leads_to(SwitchId from, SwitchId to);

  const Fabric& fabric_;
  const Routing& before_;
  Routing& next_;
  GrowingGraph& graph_;
  MixedTraffic traffic_;
  bool graph_shows_circles_;  // since every switch sends
  TargetId target_{};
  IdVector<SwitchId, std::uint64_t> last_search_;
  std::uint64_t searches_ = 0;
  std::vector<SwitchId> trail_;
};

}  // namespace weft
