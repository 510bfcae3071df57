#pragma once

#include <atomic>

#include <bit>
#include <weft/verify.hpp>

namespace weft {

// Which (channel, VL) buffers wait for which. Links to endpoints are left out: an endpoint always drains its buffers
// and nothing waits behind it, so they are on no cycle.
class Dependencies {
 public:
  Dependencies(const Fabric& fabric, unsigned vl_span);

  // `wanted` must leave the switch that `held` enters. Several threads may add at once.
  void add(TracedHop held, TracedHop wanted) {
    const std::atomic_ref cell(cell_of(held, wanted.channel));
    const auto bit = static_cast<std::uint16_t>(1U << wanted.vl);
    // Nearly every dependency is already known, and reading leaves the cache line shared.
    if ((cell.load(std::memory_order_relaxed) & bit) == 0) cell.fetch_or(bit, std::memory_order_relaxed);
  }

  // Quicker, for a thread that alone adds to this held channel.
  void add_alone(TracedHop held, TracedHop wanted) {
    cell_of(held, wanted.channel) |= static_cast<std::uint16_t>(1U << wanted.vl);
  }
  bool has(TracedHop held, TracedHop wanted) const {
    return held.vl < vl_span_ && wanted.vl < vl_span_ &&
           (wanted_vls_[place_of(held, wanted.channel)] >> wanted.vl & 1) != 0;
  }
  void remove(TracedHop held, TracedHop wanted) {
    cell_of(held, wanted.channel) &= static_cast<std::uint16_t>(~(1U << wanted.vl));
  }
  // Both must have the same fabric and VL span.
  Dependencies united_with(const Dependencies& other) const;

  // Buffers also have numbers, from 0 up.
  std::uint32_t buffer_count() const { return static_cast<std::uint32_t>(rows_.size()) * vl_span_; }
  std::uint32_t number_of(TracedHop buffer) const { return raw(buffer.channel) * vl_span_ + buffer.vl; }
  TracedHop buffer(std::uint32_t number) const {
    return {ChannelId{number / vl_span_}, static_cast<Vl>(number % vl_span_)};
  }
  template <class Visit>
  void each_wanted(std::uint32_t held, Visit visit) const {
    const Row& row = rows_[buffer(held).channel];
    const std::uint16_t* cells = wanted_vls_.data() + place_of(buffer(held), row.onward);
    for (std::uint32_t offset = 0; offset < row.width; ++offset) {
      for (unsigned vls = cells[offset]; vls != 0; vls &= vls - 1)
        visit((raw(row.onward) + offset) * vl_span_ + static_cast<unsigned>(std::countr_zero(vls)));
    }
  }

 private:
  struct Row {
    std::size_t first;
    ChannelId onward;  // the first channel out of the switch entered
    std::uint32_t width;
  };

  std::size_t place_of(TracedHop held, ChannelId wanted) const {
    const Row& row = rows_[held.channel];
    return row.first + held.vl * row.width + (raw(wanted) - raw(row.onward));
  }
  std::uint16_t& cell_of(TracedHop held, ChannelId wanted) { return wanted_vls_[place_of(held, wanted)]; }

  unsigned vl_span_;
  IdVector<ChannelId, Row> rows_;
  std::vector<std::uint16_t> wanted_vls_;
};

}  // namespace weft
