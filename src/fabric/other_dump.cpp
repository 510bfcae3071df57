// Two dumps of one fabric, each of which may tell what the other does not.

#include "fabric/lids.hpp"

#include <algorithm>

namespace weft {

bool is_cabled_alike(const Fabric& one, const Fabric& other) {
  const auto same_switch = [&](const Switch& a, const Switch& b) {
    return one.nodes[a.node].guid == other.nodes[b.node].guid;
  };
  const auto ends = [](const Channel& each) { return std::tuple(each.from, each.from_port, each.to, each.to_port); };
  const auto place = [](const Endpoint& each) { return std::tuple(each.kind, each.at, each.switch_port); };
  return std::ranges::equal(one.switches, other.switches, same_switch) &&
         std::ranges::equal(one.channels, other.channels, {}, ends, ends) &&
         std::ranges::equal(one.endpoints, other.endpoints, {}, place, place);
}

Fabric with_lids_of(Fabric fabric, const Fabric& other) {
  if (fabric.owner == other.owner) return fabric;
  fabric.owner = other.owner;
  for (EndpointId id : fabric.endpoints.ids()) {
    Endpoint& end = fabric.endpoints[id];
    end.address = {end.address.port_guid, other.endpoints[id].address.lid, other.endpoints[id].address.lmc};
    end.targets = other.endpoints[id].targets;
    if (end.kind == EndpointKind::switch_port0) fabric.nodes[end.node].port0 = end.address;
  }
  return fabric;
}

void learn_from(const Fabric& other, Fabric& fabric) {
  for (SwitchId at : fabric.switches.ids()) {
    Node& node = fabric.nodes[fabric.switches[at].node];
    const SwitchId same = find_switch(other, node.guid);
    if (same == no_id<SwitchId>) continue;
    if (!node.adaptivity) node.adaptivity = other.node(same).adaptivity;
    for (Port port : connected_ports(fabric, at)) {
      if (fabric.vls_at(at, port) == 0 && other.socket(same, port).connected())
        fabric.socket_vls[fabric.switches[at].first_socket + port] =
            static_cast<std::uint8_t>(other.vls_at(same, port));
    }
  }
}

}  // namespace weft
