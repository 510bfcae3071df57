#pragma once

#include "sim/core/shard.hpp"

namespace weft::sim {

// One run: warm-up, measurement and drain. The result does not depend on the number of threads.
Point simulate(const Scenario& scenario, const RunPlan& plan);

// The same for a closed workload.
Point simulate_packets(const Scenario& scenario, const RunPlan& plan);

void take_effect(World& world, const Outage& outage, const Outage::Moment& moment);

inline constexpr double search_precision = 0.01;

// Runs full load and then halves the interval, until the highest steady load is known within 1%. Sorted by load.
std::vector<Point> search_saturation(const Scenario& scenario, RunPlan plan);

// A cycle of buffers that can never empty, whatever the rest of the network does; empty if there is none.
std::vector<TracedHop> find_deadlock(const World& world);

// Counts the packets in the network, one by one. Throws std::logic_error if a packet or a credit has been lost or made
// up.
std::uint64_t audit_conservation(const World& world);

}  // namespace weft::sim
