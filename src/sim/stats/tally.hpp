#pragma once

#include <array>
#include <bit>
#include <vector>

#include "sim/core/packet.hpp"

namespace weft::sim {

inline constexpr std::size_t bin_count = 40;
inline constexpr std::size_t batch_count = 10;

// Latencies are exact up to 256 ticks, and within 1 part in 128 above.
inline std::size_t bucket_of(Tick latency) {
  const auto shift = static_cast<unsigned>(std::bit_width(latency >> 8U));
  return (std::size_t{shift} << 7U) + (latency >> shift);
}
double middle_of_bucket(std::size_t bucket);

struct Sample {
  std::array<std::uint64_t, 4> by_level{};
  std::uint64_t latency = 0;
  std::uint64_t routers = 0;
  std::vector<std::uint64_t> histogram;

  std::uint64_t packets() const { return by_level[0] + by_level[1] + by_level[2] + by_level[3]; }
  void merge(const Sample& other);
};

struct Bin {
  std::uint64_t packets = 0;
  std::uint64_t latency = 0;
  std::uint64_t detoured = 0;
  Tick worst = 0;

  void merge(const Bin& other);
};

// The measured part of a run.
struct Window {
  Tick start = 0;
  Tick length = 1;

  Tick end() const { return start + length; }
  bool holds(Tick time) const { return time - start < length; }
};

// What a shard counts. All are integers, so the sum over shards is the same in any order.
struct Tally {
  enum InWindow : std::uint8_t { created = 1, arrived = 2 };

  std::array<Sample, 4> samples;    // by which of the two happened in the window
  std::array<Bin, bin_count> bins;  // by time of arrival
  std::uint64_t created_in_window = 0;
  std::uint64_t hosts_behind = 0;  // have yet to take a packet of the window off their source queue
  std::uint64_t injected = 0;      // notifications too
  std::uint64_t ejected = 0;
  std::uint64_t notification_flits = 0;  // on links between switches, during the window
  std::uint64_t marked = 0;
  std::uint64_t order_checked = 0;
  std::uint64_t out_of_order = 0;
  std::uint64_t dropped = 0;  // among the ejected
  std::vector<Bin> classes;   // of the traffic

  void add(const Packet& packet, Tick arrival, Window window) {
    const Tick latency = arrival - packet.created;
    const bool arrived_in_window = window.holds(arrival);
    Sample& sample =
        samples[(window.holds(packet.created) ? unsigned{created} : 0U) | (arrived_in_window ? unsigned{arrived} : 0U)];
    ++sample.by_level[packet.level()];
    sample.latency += latency;
    sample.routers += packet.routers;
    const std::size_t bucket = bucket_of(latency);
    if (bucket >= sample.histogram.size()) [[unlikely]]
      sample.histogram.resize(bucket + 64);
    ++sample.histogram[bucket];
    if (!arrived_in_window) return;
    Bin& bin = bins[std::uint64_t{arrival - window.start} * bin_count / window.length];
    ++bin.packets;
    bin.latency += latency;
    bin.detoured += packet.level() != 0 ? 1U : 0U;
    bin.worst = std::max(bin.worst, latency);
  }

  std::uint64_t packets_that(InWindow what) const {
    return samples[what].packets() + samples[created | arrived].packets();
  }
  Sample sample_that(InWindow what) const;
  void merge(const Tally& other);
  // Keeps only what is counted over the whole run.
  void start_window();
};

}  // namespace weft::sim
