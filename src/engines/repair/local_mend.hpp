#pragma once

// The quick way to mend a tree on one lane: each faulty switch takes another channel, and nothing else changes.

#include <optional>
#include <vector>

#include "engines/balance/channel_loads.hpp"
#include "engines/turns/turn_order.hpp"

namespace weft {

// Routes that ended at a switch with no next channel, and now go on from there.
struct Resumed {
  SwitchId at;
  std::uint32_t routes;
};

// Makes the tree whole and rising. Gives up, with the tree half mended, if that takes more than one new channel for
// each faulty switch or would move a route that is not lost.
std::optional<std::vector<Resumed>> mend_locally(const Fabric& fabric, const TurnOrder& order,
                                                 const ChannelLoads& traffic, SwitchId home, Tree& tree);

void add_resumed(const Fabric& fabric, const Tree& tree, const std::vector<Resumed>& resumed, ChannelLoads& traffic);

}  // namespace weft
