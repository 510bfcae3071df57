#pragma once

#include <weft/analysis.hpp>

#include "analysis/capacity.hpp"
#include "routing/collectives.hpp"

namespace weft {

// A channel, with the share of a flow that crosses it.
struct Crossed {
  ChannelId channel;
  float share;
};

// Appends the flow's channels, and returns whether all of it arrives. Each switch splits it evenly over its ways, or
// with `by_hash` picks one as `way_of_flow` does.
bool append_crossed(const Fabric& fabric, const Routing& routing, EndpointId source, EndpointId destination,
                    std::vector<Crossed>& crossed, bool by_hash = false);
inline std::size_t way_of_flow(EndpointId source, EndpointId destination, SwitchId at, std::size_t ways) {
  return Random(std::uint64_t{raw(source)} << 32U | raw(destination), raw(at)).below(ways);
}

// Each rank's ports.
Servers ranks_of(const PlacedJob& job);
double fastest_port(const LinkRates& rates, const Servers& servers);

// In the units of the rates, in the mean of the job's phases.
IdVector<ChannelId, double> mean_demand(const Fabric& fabric, const Routing& routing, const LinkRates& rates,
                                        const PlacedJob& job);

}  // namespace weft
