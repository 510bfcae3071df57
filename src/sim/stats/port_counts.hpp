#pragma once

// What the ports' own counters would show after a run. Waits are sampled between windows of time, which keeps them off
// the fast path.

#include <vector>

#include "sim/core/world.hpp"

namespace weft::sim {

class PortCounter {
 public:
  // A prime, so that the samples do not keep step with the packets.
  static constexpr Tick period = 61;

  explicit PortCounter(const World& world) : world_(world), waited_(world.ports.size()) {}

  // Takes the state at `now` for that of the `elapsed` ticks before.
  void sample(Tick now, Tick elapsed);
  std::vector<Point::PortCount> counts() const;

 private:
  const World& world_;
  IdVector<PortId, std::uint64_t> waited_;
};

}  // namespace weft::sim
