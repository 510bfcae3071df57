#include <weft/analysis.hpp>

namespace weft {

IdVector<ChannelId, double> load_under(const Fabric& fabric, const ForwardingTables& tables, const Demand& demand) {
  require_valid(fabric, demand);
  IdVector<ChannelId, double> loads(fabric.channels.size());
  std::vector<ChannelId> route;
  const auto send = [&](const Flow& flow) {
    route.clear();
    append_route(fabric, tables, flow.source, flow.destination, route);
    for (ChannelId channel : route) loads[channel] += flow.weight;
  };
  for (const Flow& flow : demand.flows) send(flow);
  if (demand.all_pairs == 0) return loads;
  for (EndpointId destination : fabric.hosts()) {
    // The hosts of one switch share their routes.
    for (const Switch& at : fabric.switches) {
      if (!at.hosts.empty()) send({at.hosts.first, destination, demand.all_pairs * at.hosts.size()});
    }
  }
  return loads;
}

}  // namespace weft
