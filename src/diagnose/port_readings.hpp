// Counters, matched to the ports of a fabric.
#pragma once

#include "diagnose/patterns.hpp"
#include "formats/ibdiagnet/telemetry.hpp"

namespace weft {

// The sending side of a cable: first as `Fabric::sockets`, then each endpoint's own port.
enum class SenderId : std::uint32_t {};

struct Sender {
  NodeId node{};
  Port port = 0;                    // 0 for an entry that stands for no port
  SenderId peer = no_id<SenderId>;  // none without a cable
  LinkSpeed speed{};
  ChannelId channel = no_id<ChannelId>;
};

// Every port of a switch, and those of the hosts and routers.
class PortMap : public IdVector<SenderId, Sender> {
 public:
  explicit PortMap(const Fabric& fabric);

  // By its own GUID or a port's, or by a LID. no_id if the fabric lacks it.
  NodeId find_node(Guid guid_or_lid) const;
  SenderId find(Guid guid_or_lid, Port port) const;

 private:
  std::unordered_map<Guid, NodeId> nodes_;
  std::map<std::pair<NodeId, Port>, SenderId> senders_;
};

inline SenderId sender_at(const Fabric& fabric, SwitchId at, Port port) {
  return SenderId{fabric.switches[at].first_socket + port};
}
Fault fault_at(const Fabric& fabric, const PortMap& ports, FaultKind kind, SenderId id, std::string detail = "");

using PortReadings = IdVector<SenderId, PortCounters>;
// Adds a warning about rows for ports that the fabric lacks. Throws InputError if that is all of them.
PortReadings readings_by_port(const PortMap& ports, const std::vector<PortCounters>& rows,
                              std::vector<std::string>& warnings);
// The totals, each over its node's uptime.
PortReadings readings_of(const PortMap& ports, const Telemetry& now, std::vector<std::string>& warnings);
// What was counted in between. A counter that has fallen was reset, and keeps its new value.
PortReadings readings_since(const PortMap& ports, const Telemetry& now, const Telemetry& earlier,
                            std::vector<std::string>& warnings);

}  // namespace weft
