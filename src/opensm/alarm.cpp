#include "alarm.hpp"

#include <algorithm>

namespace weft::opensm {

Alarm::Alarm(osm_opensm_t& osm, Sweep sweep) : osm_(osm), sweep_(sweep) {
  const auto ring = [](void* context) {
    const Alarm& alarm = *static_cast<Alarm*>(context);
    if (osm_exit_flag != 0) return;
    (alarm.sweep_ == Sweep::heavy ? alarm.osm_.subn.force_heavy_sweep : alarm.osm_.subn.force_reroute) = TRUE;
    osm_opensm_sweep(&alarm.osm_);
  };
  cl_timer_init(&timer_, ring, this);
}

Alarm::~Alarm() { cl_timer_destroy(&timer_); }

void Alarm::set(double seconds) {
  cl_timer_start(&timer_, static_cast<std::uint32_t>(1000 * std::max(seconds, 0.0)) + 1);
}

void Alarm::cancel() { cl_timer_stop(&timer_); }

}  // namespace weft::opensm
