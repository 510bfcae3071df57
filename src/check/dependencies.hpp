#pragma once

#include <atomic>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "check/trace.hpp"

namespace weft {

// Which (channel, VL) buffers wait for which. Links to endpoints are left out: an endpoint always drains its buffers
// and nothing waits behind it, so they are on no cycle.
class Dependencies {
 public:
  Dependencies(const Fabric& fabric, unsigned vl_span);

  // `wanted` must leave the switch that `held` enters. Several threads may add at once.
  void add(TracedHop held, TracedHop wanted) {
    const Row& row = rows_[held.channel];
    const std::atomic_ref cell(wanted_vls_[row.first + held.vl * row.width + (raw(wanted.channel) - raw(row.onward))]);
    const auto bit = static_cast<std::uint16_t>(1U << wanted.vl);
    // Nearly every dependency is already known, and reading leaves the cache line shared.
    if ((cell.load(std::memory_order_relaxed) & bit) == 0) cell.fetch_or(bit, std::memory_order_relaxed);
  }

  // A short cycle in the union of the graphs, which share a fabric and a VL span; empty if there is none.
  static std::vector<TracedHop> find_cycle(std::initializer_list<const Dependencies*> graphs);

 private:
  struct Row {
    std::size_t first;
    ChannelId onward;  // the first channel out of the switch entered
    std::uint32_t width;
  };

  unsigned vl_span_;
  IdVector<ChannelId, Row> rows_;
  std::vector<std::uint16_t> wanted_vls_;
};

}  // namespace weft
