#include "opensm/retry.hpp"

#include <algorithm>
#include <utility>

namespace weft::opensm {

Retry::Retry(osm_opensm_t& osm) {
  const auto sweep = [](void* context) {
    auto* opensm = static_cast<osm_opensm_t*>(context);
    if (osm_exit_flag != 0) return;
    opensm->subn.force_heavy_sweep = TRUE;
    osm_opensm_sweep(opensm);
  };
  cl_timer_init(&timer_, sweep, &osm);
}

Retry::~Retry() { cl_timer_destroy(&timer_); }

unsigned Retry::schedule() {
  // A port that never answers must not keep a large subnet sweeping.
  constexpr unsigned longest_seconds = 256;
  seconds_ = std::clamp(2 * seconds_, 1U, longest_seconds);
  cl_timer_start(&timer_, 1000 * seconds_);
  return seconds_;
}

void Retry::cancel() {
  if (std::exchange(seconds_, 0) != 0) cl_timer_stop(&timer_);
}

}  // namespace weft::opensm
