#pragma once

// Dimension order on one lane, with the two one-way bans of each ring at different switches.
//
// Cut each ring opposite the origin, and count its places from there. Packets that go up may not pass the last switch,
// and packets that go down may not pass the first. The two must be neighbours: a switch between them would be cut off
// from the rest of the ring. So each of them may start a route over the cable between them, which takes the busiest
// link of a ring of k from k^2/4 routes to k^2/4 - k/2.

#include "engines/turns/lane_plan.hpp"

namespace weft {

class BansApart {
 public:
  BansApart(const Fabric& fabric, const Shape& grid, SwitchId origin) : fabric_(fabric), grid_(grid), origin_(origin) {}

  TurnOrder order() const;
  // For a grid without faults. It sets the entries for the hosts' base LIDs.
  void route_hosts(ForwardingTables& tables) const;

 private:
  std::uint32_t place(SwitchId at, std::size_t dimension) const;
  // The first in which they differ.
  std::size_t dimension_between(SwitchId one, SwitchId other) const;
  Backbone comb() const;

  const Fabric& fabric_;
  const Shape& grid_;
  SwitchId origin_;
};

}  // namespace weft
