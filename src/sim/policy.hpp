#pragma once

// Routing decided packet by packet. A policy takes every decision through `Junction::choose`, so the code that is
// simulated is also the relation that is proven free of deadlock.

#include <memory>
#include <span>
#include <string>

#include "routing/lane_maps.hpp"
#include "sim/model.hpp"
#include "support/random.hpp"

namespace weft::sim {

class Shard;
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
  Senses(Shard& shard, const Packet& packet, SwitchId at) : shard_(shard), packet_(packet), at_(at) {}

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

  Shard& shard_;
  const Packet& packet_;
  SwitchId at_;
};

// Runs through every combination of a policy's choices, by calling the policy again for each.
class Replay {
 public:
  explicit Replay(std::uint32_t switch_count) : switch_count_(switch_count) {}

  // Throws Refusal past a limit, since the proof would never end.
  std::uint32_t choice(std::uint32_t count) {
    if (position_ == choices_.size()) add_choice(count);
    return choices_[position_++].first;
  }
  SwitchId any_switch() { return SwitchId{choice(switch_count_)}; }

  // False once all have been tried; it is then ready for another junction.
  bool advance() {
    position_ = 0;
    while (!choices_.empty() && ++choices_.back().first == choices_.back().second) choices_.pop_back();
    return !choices_.empty();
  }

 private:
  void add_choice(std::uint32_t count);

  std::uint32_t switch_count_;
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

}  // namespace weft::sim
