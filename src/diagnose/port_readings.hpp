// Counters, matched to the ports of a fabric.
#pragma once

#include "diagnose/patterns.hpp"
#include "formats/ibdiagnet/counters.hpp"

namespace weft {

// The sending side of a cable: first as `Fabric::sockets`, then each endpoint's own port.
enum class SenderId : std::uint32_t {};

struct Sender {
  NodeId node{};
  Port port = 0;
  SenderId peer = no_id<SenderId>;  // none without a cable
  LinkSpeed speed{};
  ChannelId channel = no_id<ChannelId>;
};
using PortMap = IdVector<SenderId, Sender>;
PortMap port_map(const Fabric& fabric);
inline SenderId sender_at(const Fabric& fabric, SwitchId at, Port port) {
  return SenderId{fabric.switches[at].first_socket + port};
}
Fault fault_at(const Fabric& fabric, const PortMap& ports, FaultKind kind, SenderId id);

using PortReadings = IdVector<SenderId, PortCounters>;
// Adds a warning about rows for ports that the fabric lacks. Throws InputError if that is all of them.
PortReadings readings_by_port(const Fabric& fabric, const PortMap& ports, const std::vector<PortCounters>& rows,
                              std::vector<std::string>& warnings);
// What was counted in between. A counter that has fallen was reset, and keeps its new value.
PortReadings readings_since(PortReadings now, const PortReadings& earlier);

}  // namespace weft
