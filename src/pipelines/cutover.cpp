#include "pipelines/cutover.hpp"

#include <algorithm>

#include <weft/error.hpp>

#include "pipelines/change.hpp"

namespace weft {

Cutover plan_cutover(const SavedRouting& before, SavedRouting after) {
  Cutover cutover{std::move(after.fabric), {}, {}, {}, {}};
  const Fabric& fabric = cutover.fabric;
  const CarriedOver old = carry_over(before.fabric, before.routing, fabric);
  if (std::count(old.known_switch.begin(), old.known_switch.end(), true) == 0)
    throw InputError("the two routings share no switch: they are of different fabrics");
  cutover.update = plan_update(fabric, old.held(), after.routing);
  cutover.change = change_between(fabric, old, after.routing);
  const Routing* last = nullptr;
  for (const Stage& stage : cutover.update.stages) {
    cutover.changes.push_back(
        change_between(fabric, last == nullptr ? old : carry_over(fabric, *last, fabric), stage.routing));
    last = &stage.routing;
  }
  // Steps that are safe with every packet on one VL are safe under any SLs and VLs.
  if (before.routing.lanes.is_single_lane() && after.routing.lanes.is_single_lane() &&
      cutover.update.verdict.old_loop_ends() == 0)
    return cutover;
  for (const std::string& each : before.routing.provenance.assumptions)
    cutover.assumptions.push_back("in the old routing " + each);
  for (const std::string& each : after.routing.provenance.assumptions)
    cutover.assumptions.push_back("in the new routing " + each);
  return cutover;
}

}  // namespace weft
