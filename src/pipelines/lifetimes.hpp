#pragma once

// How long OpenSM's settings let a packet live, which is how long one stage has to wait for the packets of the last.

#include <optional>

#include <weft/knowledge.hpp>

namespace weft {

// Each is a power of two of 4.096 microseconds. These are OpenSM's defaults.
struct Lifetimes {
  unsigned subnet_timeout = 18;
  unsigned packet_life_time = 18;
  unsigned head_of_queue_lifetime = 18;
  unsigned leaf_head_of_queue_lifetime = 16;
};

struct Pause {
  double seconds = 0;
  Knowledge knowledge{};  // whether a stage's packets have left by then
};

// The stated pause, or else the longest lifetime.
Pause pause_between_stages(const Lifetimes& lifetimes, std::optional<double> stated);

}  // namespace weft
