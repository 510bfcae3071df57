#include "diagnose/port_readings.hpp"

namespace weft {
namespace {

// By the dumps' own times, or else by how much longer most nodes have been up. 0 if unknown.
double days_between(const Telemetry& earlier, const Telemetry& now) {
  if (earlier.time && now.time)
    return std::chrono::duration<double, std::chrono::days::period>(*now.time - *earlier.time).count();
  std::unordered_map<Guid, double> before;
  for (const NodeState& node : earlier.nodes) {
    if (node.days_up) before[node.guid] = *node.days_up;
  }
  std::vector<double> rises;
  for (const NodeState& node : now.nodes) {
    if (node.days_up && before.contains(node.guid)) rises.push_back(*node.days_up - before[node.guid]);
  }
  std::ranges::sort(rises);
  return rises.empty() ? 0 : rises[rises.size() * 9 / 10];
}

void subtract(const PortCounters& before, bool leaves_out_zeros, bool has_restarted, PortCounters& now) {
  // One command clears all counters of a port, so one that has risen past its old value was cleared too.
  bool was_reset = false;
  for (std::size_t i = 0; i < counter_count; ++i)
    was_reset |= now.readings.at(i).state == Reading::State::counted &&
                 now.readings.at(i).value < before.readings.at(i).value &&
                 static_cast<Counter>(i) != Counter::retransmissions;
  for (std::size_t i = 0; i < counter_count; ++i) {
    Reading& reading = now.readings.at(i);
    const Reading& old = before.readings.at(i);
    if (!reading.has_value() || (has_restarted && was_reset)) continue;
    if (static_cast<Counter>(i) == Counter::retransmissions) {
      if (reading.value == old.value) reading.value = 0;
    } else if (!old.has_value() && !leaves_out_zeros) {
      // Nothing says when it counted, as on a port that was down.
      if (!has_restarted) reading.value = 0;
    } else if (reading.value < old.value) {
      reading.state = Reading::State::reset;
    } else if (!was_reset || reading.value == old.value) {
      reading.value -= old.value;
    }
  }
}

}  // namespace

PortMap::PortMap(const Fabric& fabric) : IdVector(fabric.sockets.size() + fabric.endpoints.size()) {
  PortMap& ports = *this;
  for (SwitchId at : fabric.switches.ids()) {
    for (unsigned number = 1; number <= fabric.switches[at].port_count; ++number) {
      const auto port = static_cast<Port>(number);
      if (fabric.socket(at, port).endpoint == no_id<EndpointId>)
        ports[sender_at(fabric, at, port)] = {fabric.switches[at].node, port};
    }
  }
  for (ChannelId id : fabric.channels.ids()) {
    const Channel& each = fabric.channels[id];
    ports[sender_at(fabric, each.from, each.from_port)] = {fabric.switches[each.from].node, each.from_port,
                                                           sender_at(fabric, each.to, each.to_port), each.speed, id};
  }
  for (EndpointId id : fabric.endpoints.ids()) {
    const Endpoint& end = fabric.endpoints[id];
    // LIDs are far below any GUID.
    nodes_.insert(
        {{fabric.nodes[end.node].guid, end.node}, {end.address.port_guid, end.node}, {end.address.lid, end.node}});
    if (end.kind == EndpointKind::switch_port0 || end.kind == EndpointKind::aggregation_node) continue;
    const auto own = id_at<SenderId>(fabric.sockets.size() + raw(id));
    ports[own] = {end.node, end.node_port, sender_at(fabric, end.at, end.switch_port), end.speed};
    ports[ports[own].peer] = {fabric.switches[end.at].node, end.switch_port, own, end.speed};
  }
  for (SenderId id : ids()) {
    if (ports[id].port != 0) senders_[{ports[id].node, ports[id].port}] = id;
  }
}

NodeId PortMap::find_node(Guid guid_or_lid) const {
  const auto found = nodes_.find(guid_or_lid);
  return found == nodes_.end() ? no_id<NodeId> : found->second;
}

SenderId PortMap::find(Guid guid_or_lid, Port port) const {
  const auto found = senders_.find({find_node(guid_or_lid), port});
  return found == senders_.end() ? no_id<SenderId> : found->second;
}

Fault fault_at(const Fabric& fabric, const PortMap& ports, FaultKind kind, SenderId id, std::string detail) {
  const auto spot = [&](SenderId end) {
    return end == no_id<SenderId> ? Spot{} : spot_of(fabric.nodes[ports[end].node], ports[end].port);
  };
  return {.kind = kind,
          .near = spot(id),
          .far = spot(ports[id].peer),
          .detail = std::move(detail),
          .harm = least_harm(kind)};
}

PortReadings readings_by_port(const PortMap& ports, const std::vector<PortCounters>& rows,
                              std::vector<std::string>& warnings) {
  PortReadings readings(ports.size());
  std::size_t unknown = 0;
  for (const PortCounters& row : rows) {
    const Guid key = row.guid != 0 ? row.guid : row.lid;
    unknown += ports.find_node(key) == no_id<NodeId> ? 1U : 0U;
    const SenderId id = ports.find(key, row.port);
    if (id == no_id<SenderId>) continue;
    PortCounters& kept = readings[id];
    kept.tick = std::max(kept.tick, row.tick);
    for (std::size_t i = 0; i < counter_count; ++i) merge_reading(kept.readings.at(i), row.readings.at(i));
  }
  if (unknown > 0 && unknown == rows.size())
    throw InputError("the counters are of another fabric: none of their nodes is in this one");
  if (unknown > 0)
    warnings.push_back("left out the counters of " + counted(unknown, "port") + " on nodes that are not in the fabric");
  return readings;
}

PortReadings readings_of(const PortMap& ports, const Telemetry& now, std::vector<std::string>& warnings) {
  PortReadings readings = readings_by_port(ports, now.totals, warnings);
  std::map<NodeId, double> days_up;
  for (const NodeState& node : now.nodes) days_up[ports.find_node(node.guid)] = node.days_up.value_or(0);
  for (SenderId id : ports.ids()) readings[id].days = days_up[ports[id].node];
  return readings;
}

PortReadings readings_since(const PortMap& ports, const Telemetry& now, const Telemetry& earlier,
                            std::vector<std::string>& warnings) {
  const double days = days_between(earlier, now);
  if (days < 0) throw InputError("the dump that should be the older one is the newer");
  std::vector<std::string> ignored;
  const PortReadings before = readings_by_port(ports, earlier.totals, ignored);
  PortReadings readings = readings_of(ports, now, warnings);
  for (SenderId id : ports.ids()) {
    PortCounters& own = readings[id];
    const bool has_restarted = own.days > 0 && own.days < days;
    subtract(before[id], earlier.leaves_out_zeros, has_restarted, own);
    own.days = days;
  }
  return readings;
}

}  // namespace weft
