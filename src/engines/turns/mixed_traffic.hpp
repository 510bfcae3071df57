#pragma once

// Follows packets while each switch holds either of two routings' entries and lanes, to tell those who build stages and
// adaptive groups which buffers then wait for which. The proofs work the same thing out with code of their own, so that
// one mistake cannot both make a loop and hide it.

#include "engines/turns/growing_graph.hpp"

namespace weft {

// The packets to one LID.
class MixedTraffic {
 public:
  // `before` may have stale LIDs. The tables of `next` may change while this lives.
  MixedTraffic(const Fabric& fabric, const Routing& before, const Routing& next, Uses uses);

  // Turns to this LID, and adds all its dependencies. Several threads may add to one graph.
  void follow(TargetId target, Dependencies& graph);
  // For a switch whose entry has just been changed in `next`. Returns whether the graph has taken all that this adds.
  // If not, nothing has changed.
  bool try_new_entry(SwitchId at, GrowingGraph& graph);

  // A switch has up to two ways. Way 0 is the channel of its earlier entry. Way 1 is that of its next entry, and no_id
  // if both entries are the same.
  ChannelId way(SwitchId at, std::size_t which) const {
    const Port port = entries_.at(which)[raw(at)];
    return which == 1 && port == entries_[0][raw(at)] ? no_id<ChannelId> : fabric_.channel_at(at, port);
  }

 private:
  // Packets of one SL that hold a buffer.
  struct Holding {
    TracedHop hop;
    Sl sl;
  };

  unsigned sls_sent(EndpointId source) const;
  // The VLs on which packets of this SL leave by that way, as a bit mask.
  std::uint16_t& lanes_taken(SwitchId at, std::size_t which, unsigned sl) {
    return lanes_taken_[(std::size_t{2} * raw(at) + which) * sl_span_ + sl];
  }
  template <class Add>
  bool take(SwitchId at, Port in, std::size_t which, const TracedHop* held, Sl sl, Add add);
  void start_at(SwitchId at, std::size_t which);
  template <class Add>
  bool follow_on(Add add);

  const Fabric& fabric_;
  std::array<const Routing*, 2> routings_;
  std::vector<const LaneMaps*> lanes_;  // one, if both routings have the same
  Uses uses_;
  unsigned sl_span_;
  IdVector<SwitchId, std::vector<EndpointId>> senders_;  // one of each kind

  TargetId target_{};
  std::array<std::span<const Port>, 2> entries_;
  std::vector<std::uint16_t> lanes_taken_;
  std::vector<std::pair<std::uint16_t*, std::uint16_t>> undo_;
  std::vector<Holding> pending_;
};

// Of every LID, and of multicast if the uses have it.
Dependencies expected_dependencies(const Fabric& fabric, const Routing& before, const Routing& next, Uses uses,
                                   unsigned vl_span);

// Adds all dependencies of the two routings' multicast trees in their mix, or none if they do not fit.
bool try_multicast_of(const Fabric& fabric, const Routing& before, const Routing& next, GrowingGraph& graph);

}  // namespace weft
