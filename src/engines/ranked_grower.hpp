#pragma once

// Grows trees whose channel ranks rise along every path: Dijkstra's search outwards from the home switch.
//
// A table holds one port per LID, so a switch that picks a cheap, low-ranked channel can strand a neighbour that needed
// a higher one. The stranded switch then searches forwards for a rising path that joins the tree, and the switches on
// it are pointed along it. Each of them moves to a higher rank, so no turn into them becomes forbidden. Hence every
// switch that has a rising path at all ends up in the tree.

#include <limits>
#include <vector>

#include "engines/balancer.hpp"
#include "engines/channel_ranks.hpp"
#include "engines/cheapest_first.hpp"

namespace weft {

class RankedGrower final : public TreeGrower {
 public:
  RankedGrower(const Fabric& fabric, const ChannelRanks& ranks);
  void aim_at(SwitchId home) override { home_ = home; }
  void grow(const Traffic& traffic, Tree& tree) override;

  // Keeps each switch whose path rises all the way home, and attaches the others. `flows` must follow the tree.
  void mend(const Traffic& traffic, const Flows& flows, Tree& tree);
  bool rises_everywhere(const Tree& tree) const;

 private:
  // A channel into a switch, stored at the id of its reverse so that a switch's arrivals lie together.
  struct Arrival {
    SwitchId from;
    ChannelId channel;
    Rank rank;
  };

  static constexpr float unreached = std::numeric_limits<float>::infinity();
  static constexpr Rank any_rank = std::numeric_limits<Rank>::max();

  void start();
  void join(SwitchId at, ChannelId channel, float cost, Tree& tree);
  void offer_onward(SwitchId at, const Traffic& traffic);
  void attach_the_rest(const Traffic& traffic, Tree& tree);
  void rescue(SwitchId stranded, const Traffic& traffic, Tree& tree);
  ChannelId search_forwards(SwitchId stranded, const Traffic& traffic);
  bool joined(SwitchId at) const { return best_offer_[at] < 0; }

  const Fabric& fabric_;
  const ChannelRanks& ranks_;
  IdVector<ChannelId, Arrival> arrivals_;
  std::vector<std::vector<SwitchId>> pieces_;
  SwitchId home_{};

  IdVector<SwitchId, float> best_offer_;  // negative once joined
  IdVector<SwitchId, ChannelId> offered_;
  IdVector<SwitchId, float> cost_;       // of a joined switch's path
  IdVector<SwitchId, Rank> leave_rank_;  // of a joined switch's channel; 0 before it joins
  CheapestFirst<SwitchId> offers_;

  Flows flows_;
  CheapestFirst<ChannelId> trials_;
  IdVector<ChannelId, ChannelId> came_by_;
  std::vector<ChannelId> tried_;
};

// Makes every host's tree rise, changing as little as it can.
void mend_all(const Fabric& fabric, RankedGrower& grower, Draft& draft);

}  // namespace weft
