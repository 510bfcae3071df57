#pragma once

#include "osm.hpp"

namespace weft::opensm {

// Has OpenSM call the routing engine again after a while.
class Alarm {
 public:
  // Only a heavy sweep discovers the subnet and sends multicast tables.
  enum class Sweep : std::uint8_t { heavy, routing_only };

  Alarm(osm_opensm_t& osm, Sweep sweep);
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm();

  // In place of any earlier time.
  void set(double seconds);
  void cancel();

 private:
  osm_opensm_t& osm_;
  Sweep sweep_;
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): cl_timer_init sets it
  cl_timer_t timer_{};
};

}  // namespace weft::opensm
