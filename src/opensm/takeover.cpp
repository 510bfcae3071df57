#include "opensm/takeover.hpp"

#include "routing/carry_over.hpp"

namespace weft::opensm {

std::optional<Foothold> find_foothold(const Goal& goal, ForwardingTables tables, const SavedRouting* saved,
                                      const SavedRouting* adopted) {
  const Fabric& fabric = goal.fabric;
  Routing held{goal.checked.routing.engine, std::move(tables), goal.checked.routing.sls};
  const auto has_no_loop = [&] { return check(fabric, held, {.needs_loads = false}).deadlock_free(); };
  const auto take_lanes = [&](const Routing& from) {
    held.sls = from.sls;
    held.lanes = from.lanes;
  };
  const auto found = [&](const char* basis, bool is_assumed = false) {
    held.backbone.assign(fabric.switches.size(), no_id<ChannelId>);
    return Foothold{std::move(held), basis, is_assumed};
  };
  if (has_no_loop()) return found("which have no loop on any lanes");
  if (adopted != nullptr) {
    const Routing old = carry_over(adopted->fabric, adopted->routing, fabric).routing;
    take_lanes(old);
    if (old.tables == held.tables) return found("on the adopted routing's lanes and SLs");
  }
  if (saved != nullptr) {
    take_lanes(carry_over(saved->fabric, saved->routing, fabric).routing);
    if (has_no_loop()) return found("ASSUMING that they have the lanes and SLs of the saved state", true);
  }
  take_lanes(goal.checked.routing);
  if (has_no_loop()) return found("ASSUMING that they have the lanes and SLs of the new routing", true);
  return std::nullopt;
}

}  // namespace weft::opensm
