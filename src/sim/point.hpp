#pragma once

// The result of one run.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "check/trace.hpp"

namespace weft::sim {

enum class State : std::uint8_t { steady, saturated, unsettled, deadlocked };

// Times are in cycles, and loads are shares of the senders' links. A `margin` is half of a 95% confidence interval.
struct Point {
  double offered = 0;
  double accepted = 0;
  double accepted_margin = 0;
  State state = State::unsettled;
  std::uint64_t warmup = 0;
  std::uint64_t cycles = 0;
  std::uint64_t total_cycles = 0;
  std::optional<double> completion{};  // of a closed workload
  double sender_rate = 1;              // the senders' mean link rate, as a share of the fastest link's

  // Of the packets created while measuring, if all of them arrived. Otherwise of those that arrived while measuring.
  bool drained = false;
  std::uint64_t packets = 0;
  double latency_mean = 0;
  double latency_margin = 0;
  double latency_p50 = 0;
  double latency_p99 = 0;
  double routers_mean = 0;
  std::array<double, 4> level_shares{};

  // Over the whole run.
  std::uint64_t flit_hops = 0;
  std::uint64_t injected = 0;
  std::uint64_t delivered = 0;
  std::uint64_t in_flight = 0;

  // Jain's index of what the hosts sent, and the least that one did over the mean.
  double fairness = 1;
  double slowest_source = 1;
  std::optional<double> out_of_order{};
  double marked = 0;
  double notification_overhead = 0;  // as a share of all flits between switches

  // The share of the time that each channel spent sending on each of its lanes.
  unsigned lanes = 1;
  std::vector<float> use;
  std::vector<double> lane_use;  // the mean over the channels
  double peak_use = 0;
  std::optional<double> global_balance{};  // the global links' mean use over their highest

  struct Moment {
    double cycle;
    double accepted;
    double latency_mean;
    double detoured;
  };
  std::vector<Moment> series;

  std::vector<TracedHop> deadlock;  // each buffer is full of packets that wait for the next

  struct Hop {
    double cycle;
    SwitchId at;
    Port port;
    Vl lane;
    std::string reason;
  };
  std::vector<Hop> trace;
  EndpointId traced_destination = no_id<EndpointId>;

  double channel_use(ChannelId channel) const {
    double total = 0;
    for (unsigned lane = 0; lane < lanes; ++lane) total += use[std::size_t{raw(channel)} * lanes + lane];
    return total;
  }
};

}  // namespace weft::sim
