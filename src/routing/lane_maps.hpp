#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "fabric/fabric.hpp"
#include "routing/path_sls.hpp"

namespace weft {

using Vl = std::uint8_t;
inline constexpr Vl drop_vl = 15;  // an SL mapped here is discarded
inline constexpr unsigned data_vl_count = 15;

// One SL-to-VL table: four bits for each SL.
struct SlToVl {
  std::uint64_t nibbles = 0;

  Vl operator[](unsigned sl) const { return static_cast<Vl>(nibbles >> (4 * sl) & 15U); }
  void set(unsigned sl, unsigned vl) { nibbles = (nibbles & ~(15ULL << (4 * sl))) | std::uint64_t{vl} << (4 * sl); }
  bool operator==(const SlToVl&) const = default;
  // One more than the highest data VL of the SLs from 0 to `highest`.
  unsigned vl_span(Sl highest = sl_count - 1) const;

  static SlToVl all_on(unsigned vl) { return {vl * 0x1111111111111111U}; }

  template <class VlOf>
  static SlToVl from(VlOf vl_of) {
    SlToVl table;
    for (unsigned sl = 0; sl < sl_count; ++sl) table.set(sl, vl_of(sl));
    return table;
  }
};

// The SL-to-VL table of every (switch, in port, out port) and of every adapter port. All start as "every SL on VL 0",
// which takes no memory. Fabrics have few distinct tables, so each is stored once and named by two bytes.
class LaneMaps {
 public:
  SlToVl at_turn(SwitchId at, Port in, Port out) const {
    return of_turn_.empty() ? SlToVl{} : distinct_[of_turn_[slot(at, in, out)]];
  }
  SlToVl at_source(EndpointId source) const { return of_source_.empty() ? SlToVl{} : distinct_[of_source_[source]]; }

  // Throws InputError past 65,536 distinct tables.
  void set_turn(const Fabric& fabric, SwitchId at, Port in, Port out, SlToVl table);
  void set_source(const Fabric& fabric, EndpointId source, SlToVl table);

  bool is_single_lane() const { return distinct_.size() == 1; }
  // One more than the highest data VL that any table has.
  unsigned vl_span() const;
  // Whether any table discards one of the SLs from 0 to `highest`.
  bool drops_any(Sl highest) const;

 private:
  struct Block {
    std::size_t first;
    std::size_t ports;
  };

  std::size_t slot(SwitchId at, Port in, Port out) const { return blocks_[at].first + in * blocks_[at].ports + out; }
  std::uint16_t number_of(SlToVl table);

  std::vector<SlToVl> distinct_{SlToVl{}};
  std::unordered_map<std::uint64_t, std::uint16_t> numbers_{{0, 0}};
  IdVector<SwitchId, Block> blocks_;
  std::vector<std::uint16_t> of_turn_;
  IdVector<EndpointId, std::uint16_t> of_source_;
};

// The VL of the hop after each channel, if the tables are that simple: no SL matters or is dropped, and every route
// starts on VL 0. Such a routing is safe under any SLs if it is under one.
std::optional<IdVector<ChannelId, Vl>> lanes_by_turn(const Fabric& fabric, const LaneMaps& lanes);

// Calls `visit(in port, out channel)` for each way from a connected port of the switch into a channel.
template <class Visit>
void each_turn(const Fabric& fabric, SwitchId at, Visit visit) {
  for (Port in : connected_ports(fabric, at)) {
    for (ChannelId out : fabric.leaving(at)) visit(in, fabric.channels[out]);
  }
}

}  // namespace weft
