#include "opensm/pace.hpp"

namespace weft::opensm {

void Pace::set_pause(std::optional<double> seconds) {
  const osm_subn_opt_t& own = osm_.subn.opt;
  pause_ = pause_between_stages(
      {own.subnet_timeout, own.packet_life_time, own.head_of_queue_lifetime, own.leaf_head_of_queue_lifetime}, seconds);
}

void Pace::begin_pass() {
  is_new_ = is_unsettled_;
  heavy_.cancel();
  routing_only_.cancel();
}

void Pace::acknowledge() {
  is_unsettled_ = false;
  failed_tries_ = 0;
  if (is_new_) quiet_at_ = clock_.seconds() + pause_.seconds;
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
