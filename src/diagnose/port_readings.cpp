#include "diagnose/port_readings.hpp"

#include <map>

namespace weft {

PortMap port_map(const Fabric& fabric) {
  PortMap ports(fabric.sockets.size() + fabric.endpoints.size());
  for (ChannelId id : fabric.channels.ids()) {
    const Channel& each = fabric.channels[id];
    ports[sender_at(fabric, each.from, each.from_port)] = {fabric.switches[each.from].node, each.from_port,
                                                           sender_at(fabric, each.to, each.to_port), each.speed, id};
  }
  for (EndpointId id : fabric.endpoints.ids()) {
    const Endpoint& end = fabric.endpoints[id];
    if (end.kind == EndpointKind::switch_port0 || end.kind == EndpointKind::aggregation_node) continue;
    const auto own = id_at<SenderId>(fabric.sockets.size() + raw(id));
    ports[own] = {end.node, end.node_port, sender_at(fabric, end.at, end.switch_port), end.speed};
    ports[ports[own].peer] = {fabric.switches[end.at].node, end.switch_port, own, end.speed};
  }
  return ports;
}

Fault fault_at(const Fabric& fabric, const PortMap& ports, FaultKind kind, SenderId id) {
  const auto spot = [&](const Sender& sender) { return spot_of(fabric.nodes[sender.node], sender.port); };
  return {kind, spot(ports[id]), spot(ports[ports[id].peer])};
}

PortReadings readings_by_port(const Fabric& fabric, const PortMap& ports, const std::vector<PortCounters>& rows,
                              std::vector<std::string>& warnings) {
  // LIDs are far below any GUID.
  std::unordered_map<Guid, NodeId> nodes;
  for (const Endpoint& end : fabric.endpoints)
    nodes.insert(
        {{fabric.nodes[end.node].guid, end.node}, {end.address.port_guid, end.node}, {end.address.lid, end.node}});
  std::map<std::pair<NodeId, Port>, SenderId> senders;
  for (SenderId id : ports.ids()) {
    if (ports[id].peer != no_id<SenderId>) senders[{ports[id].node, ports[id].port}] = id;
  }
  PortReadings readings(ports.size());
  std::size_t unknown = 0;
  for (const PortCounters& row : rows) {
    const auto node = nodes.find(row.guid != 0 ? row.guid : row.lid);
    unknown += node == nodes.end() ? 1U : 0U;
    const auto sender = node == nodes.end() ? senders.end() : senders.find({node->second, row.port});
    if (sender == senders.end()) continue;
    PortCounters& kept = readings[sender->second];
    kept.tick = std::max(kept.tick, row.tick);
    for (std::size_t i = 0; i < counter_count; ++i) merge_reading(kept.readings.at(i), row.readings.at(i));
  }
  if (unknown > 0 && unknown == rows.size())
    throw InputError("the counters are of another fabric: none of their nodes is in this one");
  if (unknown > 0)
    warnings.push_back("left out the counters of " + counted(unknown, "port") + " on nodes that are not in the fabric");
  return readings;
}

PortReadings readings_since(PortReadings now, const PortReadings& earlier) {
  for (SenderId id : now.ids()) {
    // One command clears all counters of a port, so one that has risen past its old value was cleared too.
    bool was_reset = false;
    for (std::size_t i = 0; i < counter_count; ++i) {
      const Reading& reading = now[id].readings.at(i);
      was_reset |= reading.state == Reading::State::counted && reading.value < earlier[id].readings.at(i).value;
    }
    for (std::size_t i = 0; i < counter_count; ++i) {
      Reading& reading = now[id].readings.at(i);
      const std::uint64_t before = earlier[id].readings.at(i).value;
      if (!reading.has_value()) continue;
      if (reading.value < before) reading.state = Reading::State::reset;
      if (reading.value >= before && !(was_reset && reading.value > before)) reading.value -= before;
    }
  }
  return now;
}

}  // namespace weft
