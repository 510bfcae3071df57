#pragma once

// The plugin's state in the text format of Prometheus.

#include <weft/verify.hpp>

#include "formats/text/output.hpp"

namespace weft::opensm {

struct Metrics {
  Verdict verdict{};  // of the goal; unchecked if the last routing failed
  bool transition_proven = false;
  bool acknowledged = false;
  std::size_t stage = 0;
  std::size_t stages = 0;
  std::uint64_t waiting_pairs = 0;
  std::size_t drained_cables = 0;
  std::uint64_t max_load = 0;
  std::uint64_t load_bound = 0;
  std::int64_t routed_at = 0;
  double routing_seconds = 0;
};

void write_metrics(Output& out, const Metrics& metrics);

}  // namespace weft::opensm
