#pragma once

#include "check/job_load.hpp"
#include "formats/routing_folder.hpp"
#include "jobs/route.hpp"

namespace weft {

// All that `route` and `check` report about one routing.
struct Assessment {
  Fabric fabric;
  CheckedRouting checked;
  double permutation_bandwidth = 0;
  bool lfts_alone_safe = false;  // without the path SLs and SL-to-VL tables, as under OpenSM's `file` engine
  std::optional<JobLoad> job{};
};

Assessment assess(Fabric fabric, CheckedRouting checked);

// Checks a saved routing afresh; the verdict stored with it is never trusted.
Assessment assess_saved(SavedRouting saved);

// `after`, with what changes when it takes the place of `before`.
Assessment assess_cutover(const Assessment& before, SavedRouting after);

}  // namespace weft
