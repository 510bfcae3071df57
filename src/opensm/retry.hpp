#pragma once

#include "opensm/osm.hpp"

namespace weft::opensm {

// Asks OpenSM for another heavy sweep, after a wait that doubles each time. By itself it retries only some lost
// updates, and only if it sweeps periodically.
class Retry {
 public:
  explicit Retry(osm_opensm_t& osm);
  Retry(const Retry&) = delete;
  Retry& operator=(const Retry&) = delete;
  ~Retry();

  // Returns the seconds until then.
  unsigned schedule();
  void cancel();

 private:
  cl_timer_t timer_{};
  unsigned seconds_ = 0;
};

}  // namespace weft::opensm
