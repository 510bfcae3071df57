#pragma once

#include <algorithm>

#include <weft/topology.hpp>

namespace weft {

// The rate into a switch from below over its rate upwards.
struct Oversubscription {
  double usual;  // the median of the level
  double worst;
};
// For each level of a tree but the top, from the leaves up.
std::vector<Oversubscription> oversubscription(const Fabric& fabric, const Shape& shape);

// Switch ports without a cable, for each level; one figure if the shape has no levels.
std::vector<std::uint64_t> free_ports(const Fabric& fabric, const Shape& shape);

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

// In Gb/s. Unless every speed is known, all links count as 1.
class LinkRates {
 public:
  explicit LinkRates(const Fabric& fabric) {
    for (const Channel& channel : fabric.channels) channels_.add(gigabits_per_second(channel.speed));
    for (EndpointId host : fabric.hosts()) hosts_.add(gigabits_per_second(fabric.endpoints[host].speed));
    known_ = std::count(channels_.begin(), channels_.end(), 0) + std::count(hosts_.begin(), hosts_.end(), 0) == 0;
  }

  bool known() const { return known_; }
  double of(ChannelId channel) const { return known_ ? channels_[channel] : 1; }
  double of(EndpointId host) const { return known_ ? hosts_[host] : 1; }

 private:
  IdVector<ChannelId, double> channels_;
  IdVector<EndpointId, double> hosts_;
  bool known_;
};

}  // namespace weft
