// A set of turns has no cycle exactly when the buffers can be ranked so that every turn leads to a higher rank. So any
// route whose ranks rise is safe, and engines for irregular fabrics differ only in how they rank.
// Lanes by turn. A switch picks a packet's VL from the port that it came in on, and ignores its SL. A packet starts on
// lane 0. Such a routing is safe whatever SL anyone uses, so it never has to change an SL.

#include <algorithm>

#include "engines/turns/lane_plan.hpp"

namespace weft {

BufferRanks ranks_from_order(const std::vector<BufferId>& lowest_first) {
  BufferRanks ranks(lowest_first.size());
  for (Rank rank = 0; rank < lowest_first.size(); ++rank) ranks[lowest_first[rank]] = rank;
  return ranks;
}

LanePlan plan_lanes(const Fabric& fabric, const std::function<unsigned(ChannelId)>& lane_after) {
  LanePlan plan;
  for (ChannelId channel : fabric.channels.ids()) {
    plan.after.add(static_cast<Vl>(lane_after(channel)));
    plan.lanes = std::max(plan.lanes, plan.after.back() + 1U);
  }
  return plan;
}

LanePlan one_lane(const Fabric& fabric) { return {1, IdVector<ChannelId, Vl>(fabric.channels.size())}; }

LanePlan lanes_after_global_links(const Fabric& fabric, const Shape& dragonfly) {
  return plan_lanes(fabric, [&](ChannelId id) { return dragonfly.is_global(fabric.channels[id]) ? 1U : 0U; });
}

LaneMaps map_lanes(const Fabric& fabric, const std::function<SlToVl(ChannelId, ChannelId)>& table) {
  LaneMaps maps;
  for (SwitchId at : fabric.switches.ids()) {
    each_turn(fabric, at, [&](Port in, const Channel& out) {
      const ChannelId back = fabric.socket(at, in).channel;
      maps.set_turn(fabric, at, in, out.from_port,
                    table(back == no_id<ChannelId> ? back : fabric.channels[back].reverse,
                          fabric.socket(at, out.from_port).channel));
    });
  }
  return maps;
}

LaneMaps map_lanes(const Fabric& fabric, const LanePlan& plan) {
  if (plan.lanes == 1) return {};
  return map_lanes(
      fabric, [&](ChannelId in, ChannelId) { return SlToVl::all_on(in == no_id<ChannelId> ? 0 : plan.after[in]); });
}

}  // namespace weft
