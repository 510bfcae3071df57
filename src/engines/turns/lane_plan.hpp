#pragma once

// Lanes by turn. A switch picks a packet's VL from the port that it came in on, and ignores its SL. A packet starts on
// lane 0. Such a routing is safe whatever SL anyone uses, so it never has to change an SL.

#include <functional>

#include <weft/engine.hpp>
#include <weft/routing.hpp>
#include <weft/topology.hpp>

namespace weft {

enum class BufferId : std::uint32_t {};  // one lane of one channel

inline constexpr unsigned most_planned_lanes = 8;

struct LanePlan {
  unsigned lanes = 1;
  IdVector<ChannelId, Vl> after;  // the lane of the hop that follows each channel

  BufferId buffer(ChannelId channel, unsigned lane) const { return BufferId{raw(channel) * lanes + lane}; }
  std::size_t buffer_count() const { return after.size() * lanes; }
};

LanePlan plan_lanes(const Fabric& fabric, const std::function<unsigned(ChannelId)>& lane_after);
LanePlan one_lane(const Fabric& fabric);
// Lane 1 follows a global link.
LanePlan lanes_after_global_links(const Fabric& fabric, const Shape& dragonfly);

LaneMaps map_lanes(const Fabric& fabric, const LanePlan& plan);

}  // namespace weft
