#pragma once

// When the next stage may start: once the switches have acknowledged the last, and its packets have had time to leave.

#include <algorithm>
#include <optional>
#include "opensm/alarm.hpp"
#include "pipelines/lifetimes.hpp"
#include "support/stopwatch.hpp"

namespace weft::opensm {

class Pace {
 public:
  explicit Pace(osm_opensm_t& osm)
      : osm_(osm), heavy_(osm, Alarm::Sweep::heavy), routing_only_(osm, Alarm::Sweep::routing_only) {}

  // Without one, it is the longest time for which OpenSM's settings let a packet live.
  void set_pause(std::optional<double> seconds);

  // The switches are about to get something that they do not hold.
  void send() { is_unsettled_ = is_new_ = true; }
  // Starts the pause, or starts it again if the same stage has gone on to send more.
  void acknowledge();
  // Returns the seconds until it is tried again, which double each time. By itself OpenSM retries only some lost
  // updates, and only if it sweeps periodically.
  unsigned retry();
  void begin_pass();

  const Pause& pause() const { return pause_; }
  bool is_unsettled() const { return is_unsettled_; }
  unsigned failed_tries() const { return failed_tries_; }
  double seconds_left() const { return std::max(0.0, quiet_at_ - clock_.seconds()); }
  void wake_after_pause(Alarm::Sweep sweep);

 private:
  osm_opensm_t& osm_;
  Alarm heavy_;
  Alarm routing_only_;
  Stopwatch clock_;
  Pause pause_;
  double quiet_at_ = 0;
  bool is_unsettled_ = false;
  bool is_new_ = false;  // in this pass
  unsigned failed_tries_ = 0;
};

}  // namespace weft::opensm
