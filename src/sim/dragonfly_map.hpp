#pragma once

#include <span>

#include "sim/policy.hpp"

namespace weft::sim {

// The ways through a dragonfly, whole or damaged, and the steps that all of its policies share.
//
// A packet moves up one lane on each global hop, and on a local hop that follows another. Within a lane a local link
// then waits only for higher lanes and a global one only for local ones, so no cycle can close.
class DragonflyMap {
 public:
  // The low bits of a packet's stage say what its goal is.
  enum Leg : std::uint8_t { fresh, undecided, via_group, via_switch, homeward };

  // Throws Refusal, naming the policy, unless the shape is a dragonfly.
  DragonflyMap(const Fabric& fabric, const Shape& shape, std::string_view policy);

  // A group whose own cables no longer join it counts as several.
  std::uint32_t group_count() const { return group_count_; }
  std::uint32_t group(SwitchId at) const { return places_[at].group; }
  std::uint32_t switch_count() const { return static_cast<std::uint32_t>(places_.size()); }
  SwitchId neighbour(SwitchId at, Port port) const { return fabric_.channels[fabric_.socket(at, port).channel].to; }
  bool is_global(SwitchId at, Port port) const { return group(neighbour(at, port)) != group(at); }
  std::span<const Port> global_ports(SwitchId at) const { return ports_of(places_[at].global_ports); }

  // The ports that lead one step closer: the switch's own links to the group if it has any, else those to neighbours
  // that do.
  std::span<const Port> ways_to_group(SwitchId at, std::uint32_t goal) const {
    return ports_of(ways(at, Leg::via_group, goal).set);
  }
  std::span<const Port> ways_to_switch(SwitchId at, SwitchId goal) const {
    return ports_of(ways(at, Leg::homeward, raw(goal)).set);
  }

  // The most that the lane rises on the way to a group, and from there to one of its switches.
  unsigned rises_to_group() const { return rises_to_group_; }
  unsigned rises_in_group() const { return rises_in_group_; }

  // One hop towards the goal. `pick(Senses&, ports)` chooses among several ways.
  template <class Pick>
  Step step(const Junction& junction, Leg leg, std::uint32_t goal, Pick pick) const {
    const SwitchId at = junction.at;
    if (leg == via_group ? group(at) == goal : leg == via_switch && raw(at) == goal) {
      leg = homeward;
      goal = raw(junction.destination());
    }
    if (leg != via_group && raw(at) == goal) return {.lane = junction.lane};
    const Ways found = ways(at, leg, goal);
    Port port = static_cast<Port>(found.set);
    if (found.set > highest_port) {
      const std::span<const Port> ports = ports_of(found.set);
      port = ports[junction.choose(static_cast<std::uint32_t>(ports.size()),
                                   [&](Senses& senses) { return pick(senses, ports); })];
    }
    const unsigned rise = found.global | junction.stage / after_local;
    return {goal, static_cast<std::uint8_t>(leg + (1U - found.global) * after_local), port,
            static_cast<Vl>(junction.lane + rise)};
  }
  static Leg leg_of(const Junction& junction) { return static_cast<Leg>(junction.stage % after_local); }

 private:
  static constexpr unsigned after_local = 8;

  // Sets of ports are stored once. Those of one port have its number.
  struct Ways {
    std::uint32_t set : 31;
    std::uint32_t global : 1;
  };
  struct Place {
    std::uint32_t group;
    std::uint32_t index;  // in its group
    std::uint32_t global_ports;
  };
  class Surveyor;

  // A switch's row has an entry for each group, then one for each switch of its own.
  Ways ways(SwitchId at, Leg leg, std::uint32_t goal) const {
    std::uint32_t column = goal;
    if (leg != via_group) {
      const Place& place = places_[SwitchId{goal}];
      column = place.group == group(at) ? group_count_ + place.index : place.group;
    }
    return ways_[std::size_t{raw(at)} * width_ + column];
  }
  std::span<const Port> ports_of(std::uint32_t set) const { return sets_[set]; }

  const Fabric& fabric_;
  IdVector<SwitchId, Place> places_;
  std::uint32_t group_count_ = 0;
  std::uint32_t width_ = 0;
  std::vector<Ways> ways_;
  std::vector<std::vector<Port>> sets_;
  unsigned rises_to_group_ = 0;
  unsigned rises_in_group_ = 0;
};

// Two ways to pick among parallel ways.
inline constexpr auto at_random = [](Senses& senses, std::span<const Port> ports) {
  senses.explain([] { return std::string("a random one of the equal ways"); });
  return senses.random().below(ports.size());
};
std::size_t emptiest_way(Senses& senses, std::span<const Port> ports);
inline constexpr auto emptiest = [](Senses& senses, std::span<const Port> ports) {
  senses.explain([] { return std::string("the emptiest of the equal ways"); });
  return emptiest_way(senses, ports);
};

}  // namespace weft::sim
