#pragma once

#include "sim/core/shard.hpp"

namespace weft::sim {

// Call these two at the end of the window: the use of each link, and what each host has sent.
void measure_links(const World& world, Tick elapsed, Point& point);
void measure_sources(const World& world, Point& point);

// Flits per cycle, if every sender filled its link.
double senders_capacity(const World& world);
// Whether so few packets have arrived that no drain can make the run steady.
bool falls_short(const World& world, const Tally& tally, double tolerance);
// Loads, latencies and the state. `point.drained` and `point.deadlock` must be set.
void summarise(const World& world, const Tally& tally, Point& point);

}  // namespace weft::sim
