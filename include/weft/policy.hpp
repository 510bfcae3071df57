#pragma once

// How to write an adaptive policy for the simulator.

#include <memory>
#include <span>
#include <string>

#include <weft/basics.hpp>
#include <weft/model.hpp>
#include <weft/routing.hpp>

namespace weft::sim {

// Routing decided packet by packet. A policy takes every decision through `Junction::choose`, so the code that is
// simulated is also the relation that is proven free of deadlock.

struct ShardState;
struct Packet;
enum class PortId : std::uint32_t;

// What a switch knows of one of its outputs, or has heard of a neighbour's.
struct PortReport {
  std::int32_t backlog = 0;  // in flits
  float minimal_share = 0;   // of the link's time, lately spent on packets that took no detour
  bool congested = false;
};

// All that a decision may depend on. It is offered only inside `Junction::choose`.
class Senses {
 public:
  Senses(ShardState& shard, const Packet& packet, SwitchId at) : shard_(shard), packet_(packet), at_(at) {}

  SwitchId destination() const;
  Random& random();
  std::int32_t port_buffer() const;
  // Flits that wait for this output here or, as overdue credits show, in the next switch.
  std::int32_t backlog(Port port) const;
  // These two need `PolicyKind::Watch`. The second is what the last notice to arrive on `via` said.
  PortReport own_report(Port port);
  PortReport heard(Port via, Port theirs) const;
  // No real switch could know this, so it needs `PolicyKind::oracle`.
  std::int32_t backlog_at(SwitchId at, Port port) const;

  // `reason` returns a string, and is called only for a traced packet.
  template <class Reason>
  void explain(Reason reason) {
    if (is_traced()) [[unlikely]]
      note(reason());
  }

 private:
  PortId link(SwitchId at, Port port) const;
  bool is_traced() const;
  void note(const std::string& reason);

  ShardState& shard_;
  const Packet& packet_;
  SwitchId at_;
};

// Runs through every combination of a policy's choices, by calling the policy again for each.
class Replay {
 public:
  explicit Replay(std::uint32_t switch_count) : switch_count_(switch_count) {}
  // For packets to one switch.
  explicit Replay(SwitchId destination) : switch_count_(0), destination_(destination) {}

  // Throws Refusal past a limit, since the proof would never end.
  std::uint32_t choice(std::uint32_t count) {
    if (position_ == choices_.size()) add_choice(count);
    return choices_[position_++].first;
  }
  SwitchId any_switch() { return switch_count_ == 0 ? destination_ : SwitchId{choice(switch_count_)}; }

  // Of the present combination, if each choice falls at random.
  double chance() const {
    double chance = 1;
    for (const auto& [answer, ways] : choices_) chance /= ways;
    return chance;
  }

  // False once all have been tried; it is then ready for another junction.
  bool advance() {
    position_ = 0;
    while (!choices_.empty() && ++choices_.back().first == choices_.back().second) choices_.pop_back();
    return !choices_.empty();
  }

 private:
  void add_choice(std::uint32_t count);

  std::uint32_t switch_count_;
  SwitchId destination_{};
  std::vector<std::pair<std::uint32_t, std::uint32_t>> choices_;
  std::size_t position_ = 0;
};

struct Step {
  std::uint32_t goal = 0;  // below the number of switches
  std::uint8_t stage = 0;
  Port port = 0;  // 0 delivers the packet, which must be at its destination's switch
  Vl lane = 0;
  std::uint8_t level = 0;  // for the results: 0 on a minimal route, and up to 3 for kinds of detour
};

// Throws Refusal: the proof has not tried that answer.
[[noreturn]] void refuse_pick(std::uint64_t picked, std::uint32_t count);

// A packet at a switch. `goal` and `stage` are what the previous step returned; they and `lane` start at 0.
struct Junction {
  SwitchId at;
  Port in;
  Vl lane;
  std::uint8_t stage;
  std::uint32_t goal;
  Senses* senses;  // in a simulation
  Replay* replay;  // in a proof

  // A number below `count`: what `pick(Senses&)` returns in a simulation, and each in turn in a proof.
  template <class Pick>
  std::uint32_t choose(std::uint32_t count, Pick pick) const {
    if (count == 1) return 0;
    if (replay != nullptr) return replay->choice(count);
    const auto picked = static_cast<std::uint64_t>(pick(*senses));
    if (picked >= count) [[unlikely]]
      refuse_pick(picked, count);
    return static_cast<std::uint32_t>(picked);
  }
  // A proof forgets where a packet is going, and tries every switch at each call. So ask once, and keep it in `goal`.
  SwitchId destination() const { return replay != nullptr ? replay->any_switch() : senses->destination(); }
};

class Policy {
 public:
  virtual ~Policy() = default;
  virtual unsigned lanes() const = 0;
  // Called once for each packet at each switch, from several threads.
  virtual Step route(const Junction& junction) const = 0;
};

struct PolicyKind {
  enum class Watch : std::uint8_t { nothing, own_ports, whole_group };

  std::string_view name;
  std::string_view summary;
  // Throws Refusal if it does not fit. The arguments outlive the policy.
  std::unique_ptr<Policy> (*make)(const Fabric&, const Shape&, const Model&);
  bool adaptive = true;  // whether it senses the load. It is proven either way
  bool oracle = false;
  Watch watch = Watch::nothing;
  bool controls_sources = false;
};

std::span<const PolicyKind> policies();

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
  // For a policy with lanes for detours. A packet that took none leaves one unused, so half of them skip it at their
  // first rise, and even traffic has the buffers of every lane.
  static Step over_spare_lane(const Junction& junction, Step step) {
    if (junction.lane == 0 && step.lane == 1 && step.stage == homeward)
      step.lane += static_cast<Vl>(junction.choose(2, [](Senses& senses) { return senses.random().below(2); }));
    return step;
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
