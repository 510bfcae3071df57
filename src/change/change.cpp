#include "change/change.hpp"

#include <algorithm>

namespace weft {

Change change_between(const Fabric& fabric, const CarriedOver& before, const Routing& after) {
  const Routing& held = before.held();
  Change change{.sl_changes = pairs_with_another_sl(fabric, before, after.sls, true),
                .moved_lids = before.moved_lids,
                .tables_known = !held.tables.empty(),
                .multicast_known = held.has_trees() && after.has_trees()};
  if (!change.tables_known) return change;
  change.lanes_changed = !same_lanes(fabric, held.lanes, after.lanes);
  change.entries = before.shared_switches() * held.tables.targets().size();
  IdVector<SwitchId, char> touched(fabric.switches.size());
  const std::vector<Port> cleared(fabric.switches.size(), no_route);
  for (TargetId target : held.tables.targets()) {
    const std::span<const Port> was = held.tables.tree(target);
    const std::span<const Port> now = raw(target) < fabric.owner.size() ? after.tables.tree(target) : cleared;
    if (std::equal(was.begin(), was.end(), now.begin())) continue;
    for (SwitchId at : fabric.switches.ids()) {
      if (was[raw(at)] == now[raw(at)] || !before.known_switch[at]) continue;
      ++change.entries_changed;
      touched[at] = 1;
    }
  }
  change.switches_changed = static_cast<std::uint64_t>(std::count(touched.begin(), touched.end(), 1));
  return change;
}

}  // namespace weft
