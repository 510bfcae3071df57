#pragma once

#include <weft/pipelines.hpp>
#include <weft/update.hpp>

namespace weft {

// All that `update` reports.
struct Cutover {
  Fabric fabric;
  Update update;
  Change change;                // from the old routing to the new
  std::vector<Change> changes;  // into each stage
  std::vector<std::string> assumptions;
};

Cutover plan_cutover(const SavedRouting& before, SavedRouting after);

}  // namespace weft
