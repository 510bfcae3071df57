#include "change/change.hpp"
#include "routing/route_tree.hpp"

namespace weft {
namespace {

bool cuts_management(const Fabric& fabric, const ForwardingTables& tables, const ForwardingTables& last) {
  RouteTree now(fabric);
  RouteTree later(fabric);
  for (TargetId target : fabric.owner.ids()) {
    if (tables.has_tree_of(last, target)) continue;
    now.read(tables, target);
    later.read(last, target);
    for (SwitchId at : later.arriving()) {
      if (!now.arrives(at) && (!fabric.is_host(fabric.owner[target]) || fabric.switches[at].hosts.empty())) return true;
    }
  }
  return false;
}

}  // namespace

bool cuts_multicast(const Fabric& fabric, const Routing& routing) {
  return std::ranges::count(routing.backbone, no_id<ChannelId>) > fabric.piece_count;
}

PlanCost cost_of(std::span<const Proven<Stage>> stages, double pause) {
  PlanCost cost{{}, pause};
  for (const Proven<Stage>& stage : stages) {
    const Fabric& fabric = stage.fabric();
    const ForwardingTables& tables = stage.routing().tables;
    const IdVector<ChannelId, std::uint64_t> routes = routes_started(fabric, tables);
    cost.stages.push_back({routes.empty() ? 0 : std::ranges::max(routes), cuts_multicast(fabric, stage.routing()),
                           cuts_management(fabric, tables, stages.back().routing().tables)});
  }
  return cost;
}

}  // namespace weft
