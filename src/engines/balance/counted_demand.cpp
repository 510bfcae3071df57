#include "engines/balance/counted_demand.hpp"

#include <cmath>

namespace weft {

CountedDemand::CountedDemand(const Fabric& fabric, const Demand& demand) : arriving_(fabric.host_count) {
  require_valid(fabric, demand);
  // The whole demand is scaled to this. It leaves 32 bits room for one tree that counts nine times.
  constexpr double all_routes = 1U << 28U;
  const double pairs = 1.0 * fabric.host_count * fabric.host_count;
  double total = demand.all_pairs * pairs;
  for (const Flow& flow : demand.flows) total += flow.weight;
  const auto counted = [&](double weight) {
    return weight == 0 ? 0U : static_cast<std::uint32_t>(std::ceil(weight / total * all_routes));
  };
  for (const Switch& at : fabric.switches) to_every_host_.add(counted(demand.all_pairs * at.hosts.size()));
  for (const Flow& flow : demand.flows)
    arriving_[flow.destination].emplace_back(fabric.endpoints[flow.source].at, counted(flow.weight));
  routes_per_weight_ = static_cast<float>(all_routes / total);
  routes_per_pair_ = static_cast<float>(all_routes / pairs);
}

void CountedDemand::starting_for(EndpointId host, IdVector<SwitchId, std::uint32_t>& routes) const {
  routes = to_every_host_;
  for (const auto& [at, count] : arriving_[host]) routes[at] += count;
}

}  // namespace weft
