#pragma once

#include <weft/fabric.hpp>

namespace weft {

// The largest factor by which all demands can grow and still be carried, split over any paths, lies between these.
struct FlowBounds {
  double lower;
  double upper;
};

// `demand[from][to]` is between switches. It stops once the bounds are within 1%, after `most_passes` over all sources,
// or on reaching `enough`, which the caller knows as an upper bound of its own.
FlowBounds concurrent_flow(const Fabric& fabric, const IdVector<ChannelId, double>& capacity,
                           const IdVector<SwitchId, IdVector<SwitchId, float>>& demand, double enough,
                           std::size_t most_passes);

}  // namespace weft
