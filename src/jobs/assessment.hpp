#pragma once

#include "jobs/route.hpp"

namespace weft {

// All that `route` and `check` report about one routing.
struct Assessment {
  Fabric fabric;
  CheckedRouting checked;
  double permutation_bandwidth = 0;
  bool lfts_alone_safe = false;  // without the path SLs and SL-to-VL tables, as under OpenSM's `file` engine
};

Assessment assess(Fabric fabric, CheckedRouting checked);

// Checks a saved routing afresh; the verdict stored with it is never trusted.
Assessment assess_folder(const std::string& folder);

}  // namespace weft
