#pragma once

// Grows trees whose ranks rise along every path: Dijkstra's search outwards from the home switch.
//
// A table holds one port per LID, so a switch that picks a cheap, low-ranked channel can strand a neighbour that needed
// a higher one. The stranded switch then searches forwards for a rising path that joins the tree, and the switches on
// it are pointed along it. On one lane each of them moves to a higher rank, so no turn into them becomes forbidden, and
// every switch ends up in the tree. On several lanes a rescue can strand others, and a switch that is stranded again
// and again is pinned to its path along the escape tree.
//
// Only the first tree to a switch gets the search. The others take the switches in the same
// order, which needs no heap. A tree to a switch without hosts takes them nearest first.

#include <limits>

#include "engines/balance/balancer.hpp"
#include "engines/balance/cheapest_first.hpp"
#include "engines/turns/lane_plan.hpp"

namespace weft {

class RankedGrower final : public TreeGrower {
 public:
  RankedGrower(const Fabric& fabric, const TurnOrder& order);
  void aim_at(SwitchId home) override;
  void grow(const ChannelLoads& traffic, Tree& tree) override;
  std::unique_ptr<TreeGrower> clone() const override { return std::make_unique<RankedGrower>(*this); }

  // Keeps each switch whose path rises all the way home, and attaches the others. The tree may have holes and loops.
  // If the tree is `in_service`, a switch avoids sending to one that has been sending to it: should it get its new
  // entry first, packets would circle between the two. Returns false only if no route between hosts has moved.
  bool mend(const ChannelLoads& traffic, Tree& tree, bool in_service = false);
  bool needs_mending(const Tree& tree, SwitchId home) const;

 private:
  // A channel into a switch, stored at the id of its reverse so that a switch's arrivals lie together.
  struct Arrival {
    SwitchId from;
    ChannelId channel;
    Rank rank;  // on lane 0
    unsigned lane_after;
  };

  struct Departure {
    SwitchId to;
    Rank rank;              // on lane 0
    std::uint32_t ceiling;  // where in `ceilings_`
  };

  static constexpr float unreached = std::numeric_limits<float>::infinity();
  static constexpr Rank any_rank = std::numeric_limits<Rank>::max();

  void start();
  void join(SwitchId at, ChannelId channel, float cost, Tree& tree);
  void offer_onward(SwitchId at, const ChannelLoads& traffic);
  void take_offers(const ChannelLoads& traffic, Tree& tree);
  void offer_to_the_rest(const ChannelLoads& traffic);
  std::pair<float, ChannelId> cheapest_way_in(SwitchId at, const ChannelLoads& traffic) const;
  void join_in_last_order(const ChannelLoads& traffic, Tree& tree);
  void keep_what_rises(const ChannelLoads& traffic, Tree& tree);
  void attach_the_rest(const ChannelLoads& traffic, Tree& tree);
  void rescue(ChannelId last, const ChannelLoads& traffic, Tree& tree);
  void rejoin_loose(const ChannelLoads& traffic, Tree& tree);
  ChannelId search_forwards(SwitchId stranded, const ChannelLoads& traffic);
  void pin_to_escape_tree(SwitchId stranded, const ChannelLoads& traffic, Tree& tree);
  void follow_escape_tree(Tree& tree) const;

  bool joined(SwitchId at) const { return best_offer_[at] < 0; }
  SwitchId head(ChannelId channel) const { return fabric_.heads[channel]; }
  // A buffer of this channel may lead into the tree if it ranks below this.
  Rank ceiling_for(ChannelId channel) const { return ceilings_[departures_[channel].ceiling]; }

  const Fabric& fabric_;
  const TurnOrder& order_;
  unsigned lanes_;
  IdVector<ChannelId, Arrival> arrivals_;
  IdVector<ChannelId, Departure> departures_;
  std::vector<std::vector<SwitchId>> pieces_;
  SwitchId home_{};
  bool noting_order_ = false;
  std::vector<SwitchId> last_order_;  // in which the switches joined the first tree to this home

  IdVector<SwitchId, float> best_offer_;  // negative once joined
  IdVector<SwitchId, ChannelId> offered_;
  IdVector<SwitchId, float> cost_;  // of a joined switch's path
  std::vector<Rank> ceilings_;      // per switch and lane: the rank of its next buffer, or 0 if that does not lead home
  CheapestFirst<SwitchId> offers_;

  TreeLoads tree_loads_;
  Tree before_;
  bool in_service_ = false;
  bool moved_routes_ = false;
  CheapestFirst<ChannelId> trials_;
  IdVector<ChannelId, ChannelId> came_by_;
  IdVector<ChannelId, float> spent_;
  std::vector<ChannelId> tried_;
  IdVector<SwitchId, std::uint32_t> rescues_;
  std::vector<SwitchId> loose_;
  std::vector<SwitchId> pending_;
  Tree pinned_;  // the channels that no rescue may change
};

// Makes every host's tree whole and rising, changing as little as it can.
void mend_all(const Fabric& fabric, const TurnOrder& order, Draft& draft);

}  // namespace weft
