#include "engines/contention/phase_loads.hpp"

#include <cmath>

namespace weft {

PhaseLoads::PhaseLoads(const Fabric& fabric, const std::vector<Phase>& phases, unsigned units_per_link)
    : units_per_link_(units_per_link),
      levels_((phases.size() == 1 ? 256 : 32) * units_per_link),
      loads_(fabric.channels.size() * phases.size()),
      reached_(phases.size() * levels_),
      prices_(reached_.size()) {
  for (const Phase& phase : phases) weights_.push_back(static_cast<float>(phase.weight));
  double fastest = 0;
  for (EndpointId host : fabric.hosts()) fastest = std::max(fastest, gigabits_per_second(fabric.endpoints[host].speed));
  for (const Channel& channel : fabric.channels) {
    const double ratio = fastest > 0 && channel.speed.known() ? fastest / gigabits_per_second(channel.speed) : 1;
    slowness_.add(static_cast<unsigned>(std::max(1.0, std::round(ratio * normal_speed))));
  }
  for (std::size_t at = 0; at < prices_.size(); ++at) count(at, static_cast<std::uint32_t>(at / levels_), 0);
}

void PhaseLoads::count(std::size_t at, std::uint32_t phase, int change) {
  if (at - std::size_t{phase} * levels_ <= units_per_link_) return;
  reached_[at] += change;
  prices_[at] = weights_[phase] / static_cast<float>(1 + reached_[at]);
}

void PhaseLoads::add(ChannelId channel, std::span<const Share> shares) {
  for (const auto [phase, units] : shares) {
    for (unsigned unit = 0; unit < units; ++unit)
      count(step(channel, phase, ++loads_[place(channel, phase)]), phase, +1);
  }
}

void PhaseLoads::remove(ChannelId channel, std::span<const Share> shares) {
  for (const auto [phase, units] : shares) {
    for (unsigned unit = 0; unit < units; ++unit)
      count(step(channel, phase, loads_[place(channel, phase)]--), phase, -1);
  }
}

double PhaseLoads::crowding() const {
  double total = 0;
  for (std::size_t at = 0; at < reached_.size(); ++at) {
    for (std::int32_t nth = 1; nth <= reached_[at]; ++nth) total += 1.0 * weights_[at / levels_] / nth;
  }
  return total;
}

double PhaseLoads::mean_time() const {
  double time = 0;
  double weight = 0;
  for (std::size_t phase = 0; phase < weights_.size(); ++phase) {
    unsigned level = levels_ - 1;
    while (level > units_per_link_ && reached_[phase * levels_ + level] == 0) --level;
    time += 1.0 * weights_[phase] * level / units_per_link_;
    weight += weights_[phase];
  }
  return time / weight;
}

}  // namespace weft
