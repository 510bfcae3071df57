#include <weft/diagnose.hpp>

#include "diagnose/patterns.hpp"
#include "import/import.hpp"
#include "topology/recognise/readings.hpp"

namespace weft {

SavedRouting routing_or_stand_in(const std::string& source) {
  if (holds_routing(source)) return load_routing(source);
  SavedRouting saved{load_routable_fabric(source), {}};
  saved.routing = route_and_check(saved.fabric, {}).routing;
  saved.fabric.warnings.push_back(printable(source) +
                                  " has no forwarding tables, so Weft's own routes stand in for them; " +
                                  std::string(how_ibdiagnet_writes_tables));
  return saved;
}

Survey survey(Fabric fabric, const std::string& shape_file, const ServerRules& rules) {
  Shape shape = shape_of(fabric, shape_file);
  if (shape_file.empty()) warn_of_other_readings(fabric, shape, fabric.warnings);
  Roles roles = roles_of(fabric, rules);
  Faults faults = cabling_faults(fabric, shape, roles);
  return {std::move(fabric), std::move(shape), std::move(roles), std::move(faults)};
}

Diagnosis diff_fabrics(const Fabric& before, Fabric now) {
  Faults faults = differences(before, now);
  now.warnings.insert(now.warnings.begin(), before.warnings.begin(), before.warnings.end());
  return {std::move(now), std::move(faults)};
}

RoutingDiff diff_routings(SavedRouting before, SavedRouting after) {
  RoutingDiff diff{assess_saved(std::move(before)), {}, {}};
  diff.after = assess_cutover(diff.before, std::move(after));
  diff.faults = differences(diff.before.fabric, diff.after.fabric);
  return diff;
}

}  // namespace weft
