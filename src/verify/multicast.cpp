#include "verify/mix.hpp"

#include <map>

#include "verify/relation.hpp"

namespace weft {
namespace {

using Entries = std::vector<std::pair<SwitchId, Port>>;

class MulticastHops {
 public:
  using State = Sl;

  MulticastHops(const Fabric& fabric, std::span<const LaneMaps* const> lanes, const Entries& entries)
      : fabric_(fabric), lanes_(lanes), exits_(fabric.switches.size()), taken_(fabric.channels.size()) {
    for (const auto& [at, port] : entries) {
      if (const ChannelId out = fabric.channel_at(at, port); out != no_id<ChannelId>) exits_[at].push_back(out);
    }
  }

  template <class Visit>
  void each_choice(const Arrival<Sl>& packet, Visit visit) const {
    for (ChannelId out : exits_[packet.at]) {
      if (fabric_.exit_ports[out] == packet.in) continue;
      for (const LaneMaps* lanes : lanes_) {
        const Vl vl = lanes->at_turn(packet.at, packet.in, fabric_.exit_ports[out])[packet.state];
        if (vl != drop_vl) visit(Choice<Sl>{{out, vl}, packet.state});
      }
    }
  }

  // For packets of one SL.
  bool is_new(const Choice<Sl>& choice) {
    std::uint16_t& vls = taken_[choice.hop.channel];
    const auto bit = static_cast<std::uint16_t>(1U << choice.hop.vl);
    return (std::exchange(vls, vls | bit) & bit) == 0;
  }

 private:
  const Fabric& fabric_;
  std::span<const LaneMaps* const> lanes_;
  IdVector<SwitchId, std::vector<ChannelId>> exits_;
  IdVector<ChannelId, std::uint16_t> taken_;
};

void flood(const Fabric& fabric, std::span<const LaneMaps* const> lanes, const Entries& entries, Sl sl,
           const Waits& visit) {
  MulticastHops hops(fabric, lanes, entries);
  DependencySearch search(fabric, hops);
  for (EndpointId source : fabric.endpoints.ids()) search.send(source, sl, visit);
}

}  // namespace

void each_multicast_dependency(const Fabric& fabric, const LaneMaps& lanes, const MulticastGroup& group,
                               const Waits& visit) {
  flood(fabric, std::array{&lanes}, group.ports, group.sl, visit);
}

void each_mixed_multicast_dependency(const Fabric& fabric, const Routing& before, const Routing& after,
                                     const Waits& visit) {
  struct Either {
    Entries entries;
    unsigned sls = 0;
  };
  std::map<Lid, Either> by_mlid;
  // Any group may lie on a backbone, so a backbone mixes with all of them.
  Entries backbones;
  for (const Routing* routing : {&before, &after}) {
    for (const MulticastGroup& group : multicast_groups(fabric, *routing).value_or(std::vector<MulticastGroup>{})) {
      Either& mix = by_mlid[group.mlid];
      Entries& entries = routing->backbone.empty() ? mix.entries : backbones;
      entries.insert(entries.end(), group.ports.begin(), group.ports.end());
      mix.sls |= 1U << group.sl;
    }
  }
  for (auto& [mlid, mix] : by_mlid) {
    mix.entries.insert(mix.entries.end(), backbones.begin(), backbones.end());
    for (Sl sl = 0; sl < sl_count; ++sl) {
      if ((mix.sls >> sl & 1U) != 0) flood(fabric, std::array{&before.lanes, &after.lanes}, mix.entries, sl, visit);
    }
  }
}

}  // namespace weft
