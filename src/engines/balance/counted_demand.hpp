#pragma once

// A demand in whole routes. Whole numbers let the balancer take a tree off the channels and leave no rounding error,
// and let threads add their parts in any order.

#include <weft/demand.hpp>

namespace weft {

class CountedDemand {
 public:
  CountedDemand(const Fabric& fabric, const Demand& demand);

  // The routes that start at each switch and lead to this host.
  void starting_for(EndpointId host, IdVector<SwitchId, std::uint32_t>& routes) const;
  // What the mean pair of hosts counts for. Under all-pairs traffic it would be 1.
  float routes_per_weight() const { return routes_per_weight_; }
  float routes_per_pair() const { return routes_per_pair_; }

 private:
  IdVector<SwitchId, std::uint32_t> to_every_host_;
  IdVector<EndpointId, std::vector<std::pair<SwitchId, std::uint32_t>>> arriving_;
  float routes_per_weight_ = 1;
  float routes_per_pair_;
};

}  // namespace weft
