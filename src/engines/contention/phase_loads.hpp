#pragma once

// The flows on each channel in each phase, and the price of one more.
//
// A phase is as slow as its most crowded channel, so what counts is to clear a level of crowding altogether. The n-th
// channel to reach a level in a phase therefore costs 1/n: the first is dear, and in a phase that the cabling dooms to
// that level the rest are nearly free.

#include <algorithm>

#include "routing/collectives.hpp"

namespace weft {

// One flow's part in a phase.
struct Share {
  std::uint32_t phase;
  std::uint32_t units;
};

class PhaseLoads {
 public:
  // A host's link carries `units_per_link`.
  PhaseLoads(const Fabric& fabric, const std::vector<Phase>& phases, unsigned units_per_link);

  void add(ChannelId channel, std::span<const Share> shares);
  void remove(ChannelId channel, std::span<const Share> shares);
  // Added to `so_far`. It stops adding once that is above `enough`.
  float price(ChannelId channel, std::span<const Share> shares, float so_far, float enough) const {
    float total = 0;
    for (const auto [phase, units] : shares) {
      const unsigned load = loads_[place(channel, phase)];
      for (unsigned unit = 1; unit <= units; ++unit) total += prices_[step(channel, phase, load + unit)];
      if (so_far + total > enough) break;
    }
    return so_far + total;
  }
  bool is_crowded(ChannelId channel, std::span<const Share> shares) const {
    return std::ranges::any_of(shares, [&](Share share) {
      return prices_[step(channel, share.phase, loads_[place(channel, share.phase)])] > 0;
    });
  }
  // The time that the phases take, by their weights, if one with no shared link takes 1.
  double mean_time() const;
  // The sum of all prices paid, which is what a search lowers.
  double crowding() const;

 private:
  std::size_t place(ChannelId channel, std::uint32_t phase) const { return raw(channel) * weights_.size() + phase; }
  std::size_t step(ChannelId channel, std::uint32_t phase, unsigned load) const {
    return std::size_t{phase} * levels_ +
           std::min((load * slowness_[channel] + normal_speed - 1) / normal_speed, levels_ - 1);
  }
  void count(std::size_t at, std::uint32_t phase, int change);

  static constexpr unsigned normal_speed = 16;
  unsigned units_per_link_;
  unsigned levels_;
  std::vector<float> weights_;
  IdVector<ChannelId, unsigned> slowness_;  // `normal_speed` if as fast as the fastest host
  std::vector<std::uint16_t> loads_;
  // For each phase and level of crowding.
  std::vector<std::int32_t> reached_;
  std::vector<float> prices_;
};

}  // namespace weft
