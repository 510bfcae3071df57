#pragma once

#include <array>

#include "verify/relation.hpp"

namespace weft {

// The relation of `count` routings' entries for one LID. With two, each switch may hold either's entry and,
// independently, either's SL-to-VL table.
template <std::size_t count>
class TableHops {
 public:
  struct State {
    Sl sl;
    std::uint32_t entry = 0;  // which switch's and which routing's made the choice
  };

  // `taken` is scratch space.
  TableHops(const Fabric& fabric, std::array<std::span<const Port>, count> ports,
            std::array<const LaneMaps*, count> lanes, unsigned sl_span, std::vector<std::uint16_t>& taken)
      : fabric_(fabric), ports_(ports), lanes_(lanes), sl_span_(sl_span), taken_(taken) {
    taken_.assign(fabric.switches.size() * count * sl_span, 0);
  }

  template <class Visit>
  void each_choice(const Arrival<State>& packet, Visit visit) const {
    for (std::uint32_t i = 0; i < count; ++i) {
      const Port port = ports_[i][raw(packet.at)];
      const ChannelId out = fabric_.channel_at(packet.at, port);
      if (out == no_id<ChannelId> || (i > 0 && port == ports_[0][raw(packet.at)])) continue;
      const State next{packet.state.sl, static_cast<std::uint32_t>(raw(packet.at) * count + i)};
      for (const LaneMaps* lanes : lanes_) {
        const Vl vl = lanes->at_turn(packet.at, packet.in, port)[next.sl];
        if (vl != drop_vl) visit(Choice<State>{{out, vl}, next});
      }
    }
  }

  bool is_new(const Choice<State>& choice) {
    std::uint16_t& vls = taken_[choice.state.entry * sl_span_ + choice.state.sl];
    const auto bit = static_cast<std::uint16_t>(1U << choice.hop.vl);
    vls_ |= bit;
    return (std::exchange(vls, vls | bit) & bit) == 0;
  }

  // Whether the source's own port lets this SL out.
  bool leaves(EndpointId source, Sl sl) const {
    return std::any_of(lanes_.begin(), lanes_.end(),
                       [&](const LaneMaps* each) { return each->at_source(source)[sl] != drop_vl; });
  }

  // Those chosen so far, as a bit mask.
  unsigned vls() const { return vls_; }

 private:
  const Fabric& fabric_;
  std::array<std::span<const Port>, count> ports_;
  std::array<const LaneMaps*, count> lanes_;
  unsigned sl_span_;
  std::vector<std::uint16_t>& taken_;  // for each entry and SL, the VLs on which packets have left
  unsigned vls_ = 0;
};

}  // namespace weft
