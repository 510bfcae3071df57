#pragma once

#include <algorithm>

#include <weft/fabric.hpp>

namespace weft {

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
