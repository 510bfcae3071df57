#include "jobs/change.hpp"

#include <algorithm>

#include "check/transition.hpp"

namespace weft {

Change change_between(const Fabric& fabric, const CarriedOver& before, const Routing& after) {
  Change change{.sl_changes = pairs_with_another_sl(fabric, before, after.sls, true),
                .moved_lids = before.moved_lids,
                .tables_known = !before.routing.tables.empty()};
  if (!change.tables_known) return change;
  change.lanes_changed = !same_lanes(fabric, before.routing.lanes, after.lanes);
  const auto switches =
      static_cast<std::uint64_t>(std::count(before.known_switch.begin(), before.known_switch.end(), true));
  IdVector<SwitchId, char> touched(fabric.switches.size());
  for (TargetId target : fabric.owner.ids()) {
    if (!before.known_target[target]) continue;
    change.entries += switches;
    const std::span<const Port> was = before.routing.tables.tree(target);
    if (std::equal(was.begin(), was.end(), after.tables.tree(target).begin())) continue;
    for (SwitchId at : fabric.switches.ids()) {
      if (was[raw(at)] == after.tables.port(at, target) || !before.known_switch[at]) continue;
      ++change.entries_changed;
      touched[at] = 1;
    }
  }
  change.switches_changed = static_cast<std::uint64_t>(std::count(touched.begin(), touched.end(), 1));
  return change;
}

}  // namespace weft
