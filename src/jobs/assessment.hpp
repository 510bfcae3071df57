#pragma once

#include "check/job_load.hpp"
#include "formats/routing_folder.hpp"
#include "jobs/import.hpp"
#include "jobs/route.hpp"

namespace weft {

// All that `route` and `check` report about one routing.
struct Assessment {
  Fabric fabric;
  CheckedRouting checked;
  double permutation_bandwidth = 0;
  // As under OpenSM's `file` engine: without the path SLs and SL-to-VL tables, and with any multicast trees.
  bool lfts_alone_safe = false;
  std::optional<JobLoad> job{};
  bool lfts_alone_unicast_safe = false;  // the same with no multicast
  std::optional<Deviation> deviation{};  // from the routing that the switches were meant to hold

  bool passes() const {
    return checked.verdict.passes() && !(job && job->lost_flows > 0) && !(deviation && deviation->any());
  }
};

Assessment assess(Fabric fabric, CheckedRouting checked);

// Checks a saved routing afresh; the verdict stored with it is never trusted.
Assessment assess_saved(SavedRouting saved);

// `after`, with what changes when it takes the place of `before`.
Assessment assess_cutover(const Assessment& before, SavedRouting after);

}  // namespace weft
