#pragma once

#include "check/verdict.hpp"
#include "routing/carry_over.hpp"

namespace weft {

// What going from one routing to another does to the switches that both have. Entries are matched by LID.
struct Change {
  std::uint64_t entries = 0;
  std::uint64_t entries_changed = 0;
  std::uint64_t switches_changed = 0;
  std::uint64_t sl_changes = 0;  // pairs of a host and another's LID
  std::size_t moved_lids = 0;
  bool lanes_changed = false;
  bool tables_known = true;      // else only the earlier SLs were
  bool multicast_known = false;  // whether both have trees, so that a verdict on the transition covers them

  double share_changed() const {
    return entries == 0 ? 0 : static_cast<double>(entries_changed) / static_cast<double>(entries);
  }
};

Change change_between(const Fabric& fabric, const CarriedOver& before, const Routing& after);

}  // namespace weft
