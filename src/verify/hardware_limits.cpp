#include "verify/hardware_limits.hpp"

#include <weft/error.hpp>

namespace weft {

void require_fit(const Fabric& fabric, const Routing& routing, bool may_have_stale_lids) {
  const std::size_t lids = routing.tables.targets().size();
  const PathSls& sls = routing.sls;
  const bool tables_fit = (may_have_stale_lids ? lids >= fabric.owner.size() : lids == fabric.owner.size()) &&
                          lids > 0 && routing.tables.tree(TargetId{}).size() == fabric.switches.size();
  const bool sls_fit =
      sls.class_count == 0 ||
      (sls.target_class.size() == lids &&
       sls.source_class.size() == fabric.endpoints.size() + lids - fabric.owner.size() &&
       sls.between.size() == std::size_t{sls.class_count} * sls.class_count && sls.highest() < sl_count);
  const AdaptiveGroups& groups = routing.groups;
  bool groups_fit =
      groups.empty() || (groups.ports.size() == fabric.switches.size() && groups.sls.size() == fabric.switches.size() &&
                         groups.numbers.size() == lids * fabric.switches.size());
  for (std::size_t place = 0; groups_fit && place < groups.numbers.size(); ++place)
    groups_fit = groups.numbers[place] < groups.ports[id_at<SwitchId>(place % groups.ports.size())].size();
  if (!tables_fit || !sls_fit || !groups_fit ||
      (!routing.backbone.empty() && routing.backbone.size() != fabric.switches.size()))
    throw InputError("the routing's tables, SLs or backbone do not have the size of this fabric");
}

std::optional<Routing> without_missing_vls(const Fabric& fabric, const Routing& routing) {
  const unsigned span = routing.lanes.vl_span();
  std::optional<Routing> narrowed;
  const auto lanes = [&]() -> LaneMaps& { return (narrowed ? *narrowed : narrowed.emplace(routing)).lanes; };
  for (SwitchId at : span == 1 ? IdRange<SwitchId>{} : fabric.switches.ids()) {
    const std::vector<Port> ports = connected_ports(fabric, at);
    for (Port out : ports) {
      const unsigned vls = fabric.vls_at(at, out);
      if (vls == 0 || vls >= span) continue;
      const auto cut = [&](SlToVl table) {
        return SlToVl::from([&](unsigned sl) { return table[sl] < vls ? table[sl] : drop_vl; });
      };
      for (Port in : ports) {
        const SlToVl table = routing.lanes.at_turn(at, in, out);
        if (cut(table) != table) lanes().set_turn(fabric, at, in, out, cut(table));
      }
      const EndpointId end = fabric.socket(at, out).endpoint;
      if (end != no_id<EndpointId> && cut(routing.lanes.at_source(end)) != routing.lanes.at_source(end))
        lanes().set_source(fabric, end, cut(routing.lanes.at_source(end)));
    }
  }
  return narrowed;
}

}  // namespace weft
