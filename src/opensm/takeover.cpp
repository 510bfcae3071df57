#include "opensm/takeover.hpp"

#include <weft/error.hpp>

#include "engines/algorithms/ecube.hpp"
#include "routing/carry_over.hpp"

namespace weft::opensm {

std::optional<Routing> with_lanes_of_own_engine(const Fabric& fabric, ForwardingTables tables,
                                                const IdVector<ChannelId, SlToVl>& first_hops,
                                                const SavedRouting* state) try {
  const auto ignores_sls = [](SlToVl table) { return table == SlToVl::all_on(table[0]); };
  if (std::ranges::all_of(first_hops, ignores_sls) || safe_on_one_lane(fabric, tables)) return std::nullopt;
  if (state == nullptr) {
    const std::optional<Shape> grid = recognise_grid(fabric);
    if (!grid || !has_ordered_routes(fabric, *grid)) return std::nullopt;
  }
  const std::string engine = state != nullptr ? state->routing.engine : "ecube";
  Routing guess = route_and_check(fabric, {.engine = engine, .needs_loads = false}).routing;
  guess.tables = std::move(tables);
  if (state != nullptr) guess.sls = carry_over(state->fabric, state->routing, fabric).routing.sls;
  for (ChannelId id : first_hops.ids()) {
    if (first_hops[id] != guess.lanes.at_turn(fabric.channels[id].from, 0, fabric.exit_ports[id])) return std::nullopt;
  }
  return check(fabric, guess, {.needs_loads = false}).deadlock_free() ? std::optional(std::move(guess)) : std::nullopt;
} catch (const Refusal&) {
  return std::nullopt;
}

std::optional<Foothold> find_foothold(const Goal& goal, ForwardingTables tables, const SavedRouting* saved,
                                      const SavedRouting* adopted) {
  const Fabric& fabric = goal.fabric;
  Routing held{goal.checked.routing.engine, std::move(tables), goal.checked.routing.sls};
  const auto has_no_loop = [&] { return check(fabric, held, {.needs_loads = false}).deadlock_free(); };
  const auto take_lanes = [&](const Routing& from) {
    held.sls = from.sls;
    held.lanes = from.lanes;
  };
  const auto found = [&](const char* basis, const char* assumption = nullptr) {
    held.backbone.assign(fabric.switches.size(), no_id<ChannelId>);
    if (assumption != nullptr) held.provenance.knowledge.assume(Part::lanes, assumption);
    return Foothold{std::move(held), basis};
  };
  if (has_no_loop()) return found("which have no loop on any lanes");
  if (adopted != nullptr) {
    const Routing old = carry_over(adopted->fabric, adopted->routing, fabric).routing;
    take_lanes(old);
    if (old.tables == held.tables) return found("on the adopted routing's lanes and SLs");
  }
  if (saved != nullptr) {
    take_lanes(carry_over(saved->fabric, saved->routing, fabric).routing);
    if (has_no_loop())
      return found("ASSUMING their lanes", "the switches have the lanes and SLs that Weft last gave them");
  }
  take_lanes(goal.checked.routing);
  if (has_no_loop()) return found("ASSUMING their lanes", "the switches have the lanes and SLs of the new routing");
  return std::nullopt;
}

}  // namespace weft::opensm
