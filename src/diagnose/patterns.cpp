#include "diagnose/patterns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace weft {
namespace {

Fault fault_of_gap(const Fabric& fabric, const Shape& shape, const Gap& gap) {
  if (gap.between == Gap::Between::switch_and_level_above)
    return {FaultKind::missing,
            spot_of(fabric.node(SwitchId{gap.one})),
            {},
            {},
            "an uplink, compared with others of its level"};
  if (gap.between == Gap::Between::switches)
    return {FaultKind::missing, spot_of(fabric.node(SwitchId{gap.one})), spot_of(fabric.node(SwitchId{gap.other}))};
  // The switch of the group with the fewest cables is the one that has lost some.
  const auto emptiest = [&](std::uint32_t group) {
    SwitchId found = no_id<SwitchId>;
    for (SwitchId at : fabric.switches.ids()) {
      if (shape.group[at] != group || (!shape.level.empty() && shape.level[at] == 0)) continue;
      if (found == no_id<SwitchId> || fabric.leaving(at).size() < fabric.leaving(found).size()) found = at;
    }
    return found == no_id<SwitchId> ? Spot{} : spot_of(fabric.node(found));
  };
  return {FaultKind::missing,
          emptiest(gap.one),
          emptiest(gap.other),
          {},
          fmt::format("between group {} and group {}; these are their switches with the fewest cables", gap.one,
                      gap.other)};
}

Faults shape_faults(const Fabric& fabric, const Shape& shape) {
  Faults faults;
  if (shape.missing_switches > 0) {
    faults.push_back({.kind = FaultKind::missing_switch,
                      .detail = counted(shape.missing_switches, "switch", "switches") + ", with all cables",
                      .value = shape.missing_switches});
  }
  for (const Gap& gap : shape.gaps) faults.insert(faults.end(), gap.cables, fault_of_gap(fabric, shape, gap));
  for (ChannelId id : shape.miscabled) {
    const Channel& channel = fabric.channels[id];
    faults.push_back(
        fault_at(fabric, FaultKind::miscabled, channel.from, channel.from_port, "the shape has no place for it"));
  }
  return faults;
}

}  // namespace

Faults cabling_faults(const Fabric& fabric, const Shape& shape, const Roles& roles) {
  Faults faults = shape.kind == ShapeKind::tree ? tree_faults(fabric, shape, roles) : shape_faults(fabric, shape);
  for (Fault& fault : rail_faults(fabric, roles)) faults.push_back(std::move(fault));
  for (ChannelId id : fabric.channels.ids()) {
    const Channel& channel = fabric.channels[id];
    if (channel.is_loopback() && id < channel.reverse)
      faults.push_back(fault_at(fabric, FaultKind::miscabled, channel.from, channel.from_port, "a loopback"));
  }
  for (const SlowCable& cable : slow_cables(fabric, shape)) {
    faults.push_back(
        fault_at(fabric, FaultKind::slow, cable.at, cable.port,
                 fmt::format("runs at {}, where most run at {}", to_string(cable.speed), to_string(cable.usual))));
  }
  std::ranges::stable_sort(faults, std::greater(), &Fault::kind);
  return faults;
}

}  // namespace weft
