#pragma once

#include <weft/routing.hpp>

namespace weft {

// An earlier routing, restated in the ids of today's fabric. Switches and ports are matched by GUID.
struct CarriedOver {
  // Entries are as the switches hold them, so some may lead to a port that has lost its cable. The backbone lacks such
  // cables. A new port has no entries, and the SLs of its switch.
  Routing routing;
  IdVector<SwitchId, bool> known_switch;
  IdVector<EndpointId, bool> known_endpoint;
  IdVector<TargetId, bool> known_target;

  std::vector<TargetId> broken;  // new, moved, or with an entry for a lost cable
  std::size_t new_hosts = 0;
  std::size_t moved_lids = 0;
  std::size_t lost_cables = 0;  // between switches
  bool gained_cables = false;   // or switches

  // Switches know LIDs and ports, not GUIDs. This is what they hold, where that differs from `routing`: a LID's entries
  // stay with the LID, whoever has it now. A LID that is gone adds a target, and its former owner a source of SLs.
  std::optional<Routing> by_lid{};
  const Routing& held() const { return by_lid ? *by_lid : routing; }

  IdVector<ChannelId, bool> known_channel{};
  bool same_fabric() const { return !gained_cables && lost_cables == 0 && broken.empty() && !lids_differ; }
  bool lids_differ = false;

  std::size_t shared_switches() const {
    return static_cast<std::size_t>(std::count(known_switch.begin(), known_switch.end(), true));
  }
};

// `routing` may be without tables; then only its SLs are carried over.
CarriedOver carry_over(const Fabric& earlier, const Routing& routing, const Fabric& fabric);

// Among the endpoints that both fabrics have, the (source, LID) pairs whose SL differs.
std::uint64_t pairs_with_another_sl(const Fabric& fabric, const CarriedOver& before, const PathSls& sls,
                                    bool hosts_only);

}  // namespace weft
