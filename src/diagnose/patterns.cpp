// The cables that break the pattern of the others, for a fabric that comes with no plan.

#include "diagnose/patterns.hpp"

#include <fmt/format.h>

#include <set>

namespace weft {
namespace {

// With the port, if only one is free.
Spot vacant_spot(const Fabric& fabric, SwitchId at) {
  if (at == no_id<SwitchId>) return {};
  std::vector<Port> vacant;
  for (unsigned port = 1; port <= fabric.switches[at].port_count; ++port) {
    if (!fabric.socket(at, static_cast<Port>(port)).connected()) vacant.push_back(static_cast<Port>(port));
  }
  return spot_of(fabric.node(at), vacant.size() == 1 ? vacant.front() : Port{0});
}

// The switch of the group with the fewest cables to others, which is then counted as having one more. None if no switch
// has fewer than another and the group lacks one, since the cable was that one's.
SwitchId short_of_a_cable(const Shape& shape, std::uint32_t group, IdVector<SwitchId, std::size_t>& globals) {
  std::vector<SwitchId> members = globals.ids().to_vector();
  std::erase_if(members, [&](SwitchId at) { return shape.group[at] != group; });
  const bool lacks_a_switch = members.size() < shape.group_size;
  std::erase_if(members, [&](SwitchId at) { return !shape.level.empty() && shape.level[at] == 0; });
  if (members.empty()) return no_id<SwitchId>;
  const auto [fewest, most] = std::ranges::minmax(members, {}, [&](SwitchId at) { return globals[at]; });
  if (lacks_a_switch && globals[fewest] == globals[most]) return no_id<SwitchId>;
  ++globals[fewest];
  return fewest;
}

Fault fault_of_gap(const Fabric& fabric, const Shape& shape, const Gap& gap, IdVector<SwitchId, std::size_t>& globals) {
  if (gap.between == Gap::Between::switch_and_level_above)
    return {FaultKind::missing,
            vacant_spot(fabric, SwitchId{gap.one}),
            {},
            {},
            "an uplink, compared with others of its level"};
  if (gap.between == Gap::Between::switches)
    return {FaultKind::missing, vacant_spot(fabric, SwitchId{gap.one}), vacant_spot(fabric, SwitchId{gap.other})};
  const auto [one, other] =
      std::minmax({short_of_a_cable(shape, gap.one, globals), short_of_a_cable(shape, gap.other, globals)});
  return {FaultKind::missing,
          vacant_spot(fabric, one),
          vacant_spot(fabric, other),
          {},
          fmt::format(
              "between group {} and group {}, {}", gap.one, gap.other,
              other == no_id<SwitchId> ? "to a missing switch" : "likely at their switches with the fewest cables")};
}

Faults shape_faults(const Fabric& fabric, const Shape& shape) {
  Faults faults;
  if (shape.missing_switches > 0) {
    faults.push_back({.kind = FaultKind::missing_switch,
                      .detail = counted(shape.missing_switches, "switch", "switches") + ", with all cables",
                      .value = shape.missing_switches});
  }
  IdVector<SwitchId, std::size_t> globals(fabric.switches.size());
  for (const Channel& channel : fabric.channels)
    globals[channel.from] += !shape.group.empty() && shape.is_global(channel) ? 1U : 0U;
  for (const Gap& gap : shape.gaps) {
    for (std::uint32_t cable = 0; cable < gap.cables; ++cable)
      faults.push_back(fault_of_gap(fabric, shape, gap, globals));
  }
  for (ChannelId id : shape.miscabled) {
    const Channel& channel = fabric.channels[id];
    faults.push_back(
        fault_at(fabric, FaultKind::miscabled, channel.from, channel.from_port, "the shape has no place for it"));
  }
  return faults;
}

void add_slow_cables(const Fabric& fabric, const Shape& shape, Faults& faults) {
  std::set<std::pair<NodeId, Port>> listed;
  const auto add = [&](SwitchId at, Port port, const char* comparison, LinkSpeed faster) {
    const Socket socket = fabric.socket(at, port);
    if (!socket.connected() || listed.contains({fabric.switches[at].node, port})) return;
    const Plug far = far_plug(fabric, at, port);
    listed.insert({{fabric.switches[at].node, port}, {far.node, far.port}});
    const LinkSpeed speed = socket.channel != no_id<ChannelId> ? fabric.channels[socket.channel].speed
                                                               : fabric.endpoints[socket.endpoint].speed;
    faults.push_back(fault_at(fabric, FaultKind::slow, at, port,
                              fmt::format("runs at {}, {} {}", to_string(speed), comparison, to_string(faster))));
  };
  for (const SlowCable& cable : slow_cables(fabric, shape)) add(cable.at, cable.port, "where most run at", cable.usual);
  for (SwitchId at : fabric.switches.ids()) {
    for (const auto& [port, fastest] : fabric.node(at).could_be) add(at, port, "and could be", fastest);
  }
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
  add_slow_cables(fabric, shape, faults);
  std::ranges::stable_sort(faults, std::greater(), [](const Fault& fault) {
    return std::pair(fault.kind == FaultKind::missing_switch, fault.kind);
  });
  tell_switches_apart(fabric, faults);
  return faults;
}

}  // namespace weft
