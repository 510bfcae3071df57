#include "opensm/pace.hpp"

#include <cmath>

namespace weft::opensm {

void Pace::set_pause(std::optional<double> seconds) {
  const osm_subn_opt_t& settings = osm_.subn.opt;
  // Each is a power of two of 4.096 microseconds. A lifetime above 19 means for ever.
  constexpr unsigned longest_lifetime = 19;
  constexpr unsigned longest_timeout = 24;
  const unsigned lifetime = std::max(settings.packet_life_time, settings.head_of_queue_lifetime);
  const unsigned code =
      std::max(std::min(lifetime, longest_lifetime), std::min<unsigned>(settings.subnet_timeout, longest_timeout));
  pause_ = seconds.value_or(std::ldexp(4.096e-6, static_cast<int>(code)));
}

void Pace::begin_pass() {
  is_new_ = is_unsettled_;
  heavy_.cancel();
  routing_only_.cancel();
}

void Pace::acknowledge() {
  is_unsettled_ = false;
  failed_tries_ = 0;
  if (is_new_) quiet_at_ = clock_.seconds() + pause_;
}

unsigned Pace::retry() {
  // A port that never answers must not keep a large subnet sweeping.
  constexpr unsigned most_doublings = 8;
  is_unsettled_ = true;
  const unsigned seconds = 1U << std::min(failed_tries_++, most_doublings);
  heavy_.set(seconds);
  return seconds;
}

void Pace::wake_after_pause(Alarm::Sweep sweep) {
  (sweep == Alarm::Sweep::heavy ? heavy_ : routing_only_).set(seconds_left());
}

}  // namespace weft::opensm
