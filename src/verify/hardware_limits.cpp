// What the fabric's switches and links could hold at all.

#include "verify/standing.hpp"

namespace weft {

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
