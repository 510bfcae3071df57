
#include <weft/routing.hpp>

namespace weft {

MulticastGroup group_on_backbone(const Fabric& fabric, const Backbone& backbone,
                                 const std::vector<EndpointId>& members) {
  MulticastGroup group;
  IdVector<SwitchId, std::uint32_t> below(fabric.switches.size());
  std::vector<std::uint32_t> in_piece(fabric.piece_count);
  for (EndpointId member : members) {
    SwitchId at = fabric.endpoints[member].at;
    group.ports.emplace_back(at, fabric.endpoints[member].switch_port);
    ++in_piece[fabric.switches[at].piece];
    for (; backbone[at] != no_id<ChannelId>; at = fabric.channels[backbone[at]].to) ++below[at];
  }
  for (SwitchId at : fabric.switches.ids()) {
    if (below[at] == 0 || below[at] == in_piece[fabric.switches[at].piece]) continue;
    const Channel& up = fabric.channels[backbone[at]];
    group.ports.emplace_back(up.from, up.from_port);
    group.ports.emplace_back(up.to, up.to_port);
  }
  std::sort(group.ports.begin(), group.ports.end());
  return group;
}

std::optional<std::vector<MulticastGroup>> multicast_groups(const Fabric& fabric, const Routing& routing) {
  if (routing.multicast || routing.backbone.empty()) return routing.multicast;
  std::vector<MulticastGroup> groups{group_on_backbone(fabric, routing.backbone, fabric.endpoints.ids().to_vector())};
  groups[0].mlid = highest_lid + 1;
  return groups;
}

}  // namespace weft
