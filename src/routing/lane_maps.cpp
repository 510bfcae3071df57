
#include <weft/error.hpp>
#include <weft/routing.hpp>

namespace weft {

std::uint16_t LaneMaps::number_of(SlToVl table) {
  // Engines have only a handful.
  for (std::uint16_t number = 0; number < std::min<std::size_t>(distinct_.size(), 8); ++number) {
    if (distinct_[number] == table) return number;
  }
  if (const auto known = numbers_.find(table.nibbles); known != numbers_.end()) return known->second;
  if (distinct_.size() > UINT16_MAX) throw InputError("there are more than 65,536 distinct SL-to-VL tables");
  distinct_.push_back(table);
  return numbers_[table.nibbles] = static_cast<std::uint16_t>(distinct_.size() - 1);
}

void LaneMaps::set_turn(const Fabric& fabric, SwitchId at, Port in, Port out, SlToVl table) {
  if (table == at_turn(at, in, out)) return;
  if (of_turn_.empty()) {
    std::size_t slots = 0;
    for (const Switch& each : fabric.switches) {
      const std::size_t ports = each.port_count + 1U;
      blocks_.add({slots, ports});
      slots += ports * ports;
    }
    of_turn_.resize(slots);
  }
  of_turn_[slot(at, in, out)] = number_of(table);
}

void LaneMaps::set_source(const Fabric& fabric, EndpointId source, SlToVl table) {
  if (table == at_source(source)) return;
  of_source_.resize(fabric.endpoints.size());
  of_source_[source] = number_of(table);
}

unsigned SlToVl::vl_span(Sl highest) const {
  unsigned span = 1;
  for (unsigned sl = 0; sl <= highest; ++sl) {
    if ((*this)[sl] != drop_vl) span = std::max(span, (*this)[sl] + 1U);
  }
  return span;
}

unsigned LaneMaps::vl_span() const {
  unsigned span = 1;
  for (SlToVl table : distinct_) span = std::max(span, table.vl_span());
  return span;
}

bool LaneMaps::drops_any(Sl highest) const {
  return std::any_of(distinct_.begin(), distinct_.end(), [&](SlToVl table) {
    for (unsigned sl = 0; sl <= highest; ++sl) {
      if (table[sl] == drop_vl) return true;
    }
    return false;
  });
}

std::optional<IdVector<ChannelId, Vl>> lanes_by_turn(const Fabric& fabric, const LaneMaps& lanes) {
  IdVector<ChannelId, Vl> after(fabric.channels.size());
  if (lanes.is_single_lane()) return after;
  bool simple = !lanes.drops_any(sl_count - 1);
  for (ChannelId id : after.ids())
    after[id] = lanes.at_turn(fabric.channels[id].to, fabric.channels[id].to_port, fabric.channels[id].to_port)[0];
  for (SwitchId at : fabric.switches.ids()) {
    each_turn(fabric, at, [&](Port in, const Channel& out) {
      const ChannelId back = fabric.socket(at, in).channel;
      simple = simple && lanes.at_turn(at, in, out.from_port) ==
                             SlToVl::all_on(back == no_id<ChannelId> ? 0 : after[fabric.channels[back].reverse]);
    });
    if (!simple) return std::nullopt;
  }
  return after;
}

bool same_lanes(const Fabric& fabric, const LaneMaps& one, const LaneMaps& other) {
  bool same = true;
  for (SwitchId at : one.is_single_lane() && other.is_single_lane() ? IdRange<SwitchId>{} : fabric.switches.ids()) {
    each_turn(fabric, at, [&](Port in, const Channel& out) {
      same = same && one.at_turn(at, in, out.from_port) == other.at_turn(at, in, out.from_port);
    });
  }
  for (EndpointId id : fabric.endpoints.ids()) same = same && one.at_source(id) == other.at_source(id);
  return same;
}

}  // namespace weft
