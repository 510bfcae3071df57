#pragma once

#include <utility>

#include "verify/relation.hpp"

namespace weft {

// The relation of one LID's entries with their adaptive groups.
class GroupHops {
 public:
  struct State {
    Sl sl;
  };

  // `taken` is scratch space.
  GroupHops(const Fabric& fabric, const Routing& routing, TargetId target, unsigned sl_span,
            std::vector<std::uint16_t>& taken)
      : fabric_(fabric), routing_(routing), target_(target), sl_span_(sl_span), taken_(taken) {
    taken_.assign(fabric.channels.size() * sl_span, 0);
  }

  template <class Visit>
  void each_choice(const Arrival<State>& packet, Visit visit) const {
    each_way(fabric_, routing_, packet.at, packet.in, target_, packet.state.sl, [&](Port port) {
      const ChannelId out = fabric_.channel_at(packet.at, port);
      if (out == no_id<ChannelId>) return;
      const Vl vl = routing_.lanes.at_turn(packet.at, packet.in, port)[packet.state.sl];
      if (vl != drop_vl) visit(Choice<State>{{out, vl}, packet.state});
    });
  }

  bool is_new(const Choice<State>& choice) {
    std::uint16_t& vls = taken_[std::size_t{raw(choice.hop.channel)} * sl_span_ + choice.state.sl];
    const auto bit = static_cast<std::uint16_t>(1U << choice.hop.vl);
    vls_ |= bit;
    return (std::exchange(vls, vls | bit) & bit) == 0;
  }

  bool leaves(EndpointId source, Sl sl) const { return routing_.lanes.at_source(source)[sl] != drop_vl; }
  unsigned vls() const { return vls_; }

 private:
  const Fabric& fabric_;
  const Routing& routing_;
  TargetId target_;
  unsigned sl_span_;
  std::vector<std::uint16_t>& taken_;  // for each channel and SL, the VLs on which packets have crossed
  unsigned vls_ = 0;
};

}  // namespace weft
