#include "check/multicast.hpp"

#include <algorithm>

namespace weft {

void each_multicast_dependency(const Fabric& fabric, const LaneMaps& lanes, const MulticastGroup& group,
                               const std::function<void(TracedHop, TracedHop)>& visit) {
  IdVector<ChannelId, std::uint16_t> seen_vls(fabric.channels.size());
  std::vector<TracedHop> pending;
  const auto copy_onward = [&](SwitchId at, Port in, const TracedHop* held) {
    for (auto exit = std::lower_bound(group.ports.begin(), group.ports.end(), std::pair(at, Port{0}));
         exit != group.ports.end() && exit->first == at; ++exit) {
      const ChannelId out = fabric.socket(at, exit->second).channel;
      if (out == no_id<ChannelId> || exit->second == in) continue;
      const TracedHop wanted{out, lanes.at_turn(at, in, exit->second)[group.sl]};
      if (wanted.vl == drop_vl) continue;
      if (held != nullptr) visit(*held, wanted);
      if ((seen_vls[out] >> wanted.vl & 1) == 0) pending.push_back(wanted);
      seen_vls[out] |= static_cast<std::uint16_t>(1U << wanted.vl);
    }
  };
  for (const auto& [at, port] : group.ports) {
    if (fabric.socket(at, port).endpoint != no_id<EndpointId>) copy_onward(at, port, nullptr);
  }
  while (!pending.empty()) {
    const TracedHop held = pending.back();
    pending.pop_back();
    copy_onward(fabric.channels[held.channel].to, fabric.channels[held.channel].to_port, &held);
  }
}

}  // namespace weft
