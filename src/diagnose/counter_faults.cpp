// Judges each port's counters: against the time over which they counted, and against what restarts explain.

#include "diagnose/health.hpp"

#include <fmt/format.h>

#include <cmath>

namespace weft {
namespace {

struct Threshold {
  Counter counter;
  double count;
  FaultKind kind;
};
constexpr std::array<Threshold, 7> thresholds{{{Counter::symbol_errors, 100, FaultKind::errors},
                                               {Counter::receive_errors, 10, FaultKind::errors},
                                               {Counter::error_recoveries, 3, FaultKind::errors},
                                               {Counter::integrity_errors, 1, FaultKind::errors},
                                               {Counter::buffer_overruns, 1, FaultKind::errors},
                                               {Counter::stall_discards, 10, FaultKind::stalls},
                                               {Counter::discards, 100, FaultKind::discards}}};
constexpr Threshold of_flaps{Counter::link_downed, 3, FaultKind::flapping};
constexpr Threshold of_retransmissions{Counter::retransmissions, 500, FaultKind::bit_errors};
// Over a longer time, a threshold grows with it.
constexpr double days_of_a_threshold = 100;
// Harm goes by the count in this time, which is also assumed where the dump tells none.
constexpr double usual_days = 30;

class CounterJudge {
 public:
  CounterJudge(const Fabric& fabric, const PortMap& ports, const Counts& counts)
      : fabric_(fabric), ports_(ports), counts_(counts), readings_(counts.readings) {}

  Faults judge() {
    for (SenderId id : ports_.ids()) {
      if (ports_[id].port == 0) continue;
      judge_downs(id);
      for (const Threshold& threshold : thresholds) judge_count(id, threshold);
      if (const auto peak = static_cast<double>(readings_[id][Counter::retransmissions].value);
          peak > of_retransmissions.count)
        add(id, of_retransmissions, peak).per_day.reset();
      judge_states(id);
    }
    return std::move(faults_);
  }

 private:
  double patience(SenderId id) const { return std::max(1.0, readings_[id].days / days_of_a_threshold); }

  Fault& add(SenderId id, const Threshold& threshold, double unexplained, const std::string& remark = "") {
    const Reading& reading = readings_[id][threshold.counter];
    const double days = readings_[id].days;
    const bool is_peak = threshold.counter == Counter::retransmissions;
    std::string detail =
        fmt::format("{} {} {}{}", to_string(threshold.counter), counts_.is_recent && !is_peak ? "rose by" : "is",
                    reading.state == Reading::State::counted ? "" : "at least ", grouped(reading.value));
    if (days > 0 && !is_peak)
      detail += days < 2 ? fmt::format(" in {:.2g} hours", 24 * days) : fmt::format(" in {:.0f} days", days);
    Fault& fault = faults_.emplace_back(fault_at(fabric_, ports_, threshold.kind, id, detail + remark));
    if (ports_[id].peer == no_id<SenderId>) fault.detail += ", on a port that has no link now";
    std::tie(fault.counter, fault.value) = std::pair(std::string(to_string(threshold.counter)), reading.value);
    if (days > 0) fault.per_day = static_cast<double>(reading.value) / days;
    if (threshold.kind == FaultKind::minor) return fault;
    const double in_usual_time = days > 0 && !is_peak ? unexplained * usual_days / std::max(1.0, days) : unexplained;
    fault.harm += 10 * std::log10(std::max(0.1, in_usual_time / threshold.count));
    return fault;
  }

  void judge_downs(SenderId id) {
    const LinkDowns::Cause& cause = counts_.downs.causes[id];
    const auto flaps = static_cast<double>(cause.flaps);
    if (cause.counted_at != id || (patience(id) > 1 && flaps < of_flaps.count * patience(id))) return;
    add(id, of_flaps, flaps,
        cause.restarts == 0 ? "" : fmt::format(", where restarts explain about {}", grouped(cause.restarts)));
  }

  // A link counts a few errors each time that it trains, and more where its siblings all do.
  double excused(SenderId id, const Threshold& threshold) const {
    const auto restarts = static_cast<double>(counts_.downs.causes[id].restarts);
    std::vector<double> others;
    for (SenderId other : counts_.downs.families[counts_.downs.family[id]]) {
      if (other != id) others.push_back(static_cast<double>(readings_[other][threshold.counter].value));
    }
    std::ranges::sort(others);
    const double usual = others.empty() ? 0 : others[(others.size() - 1) / 2];
    return std::clamp(4 * usual, restarts * threshold.count / 10, restarts * threshold.count * 10);
  }

  // Nearly all discards are of packets for a link that was down.
  double real_discards(SenderId id) const {
    const PortCounters& own = readings_[id];
    const Reading& inactive = own[Counter::inactive_discards];
    const auto all = static_cast<double>(own[Counter::discards].value);
    const bool was_down = own[Counter::link_downed].value > 0 || ports_[id].peer == no_id<SenderId>;
    if (inactive.state == Reading::State::stuck || (!inactive.has_value() && was_down)) return 0;
    const double rest =
        all - static_cast<double>(inactive.value) - static_cast<double>(own[Counter::stall_discards].value);
    return 10 * rest < all ? 0 : rest;
  }

  void judge_count(SenderId id, const Threshold& threshold) {
    const auto value = static_cast<double>(readings_[id][threshold.counter].value);
    const bool is_discards = threshold.counter == Counter::discards;
    const bool is_rising = !is_discards && counts_.during_run[id][threshold.counter].value > 0;
    if (value == 0) return;
    const double least = threshold.count * patience(id);
    const double unexplained = value < least ? 0 : is_discards ? real_discards(id) : value - excused(id, threshold);
    if (is_rising) {
      add(id, threshold, value, ", and rose while ibdiagnet ran").harm += 15;
    } else if (unexplained >= least) {
      add(id, threshold, unexplained);
    } else if (is_discards && value >= least && counts_.downs.causes[id].flaps > 0) {
      add(id, threshold, threshold.count, ", as the link was down");
    } else if (!is_discards || real_discards(id) > 0) {
      add(id, {threshold.counter, 0, FaultKind::minor}, 0);
    }
  }

  void judge_states(SenderId id) {
    using State = Reading::State;
    const auto note = [&](FaultKind kind, Counter counter, const char* words, bool matters) {
      const Reading& reading = readings_[id][counter];
      Fault& fault =
          faults_.emplace_back(fault_at(fabric_, ports_, kind, id, fmt::format("{} {}", to_string(counter), words)));
      fault.counter = to_string(counter);
      if (reading.has_value()) fault.value = reading.value;
      if (!matters) fault.harm = least_harm(FaultKind::minor);
    };
    bool was_reset = false;
    for (const Counter counter :
         {Counter::link_downed, Counter::symbol_errors, Counter::receive_errors, Counter::error_recoveries}) {
      const Reading& reading = readings_[id][counter];
      if (reading.has_negative_twin) {
        note(FaultKind::counter_stuck, counter, "has an extended counter that is below zero, and cannot be trusted",
             false);
      } else if (reading.state == State::stuck && counts_.is_recent) {
        // It hides whatever the link has done since the earlier dump. Restarts alone can fill the count of downs.
        note(FaultKind::counter_stuck, counter, "is stuck at its highest value", counter != Counter::link_downed);
      } else if (reading.state == State::no_value) {
        note(FaultKind::counter_missing, counter, "has no value", false);
      } else if (reading.state == State::reset && !std::exchange(was_reset, true)) {
        note(FaultKind::counter_reset, counter, "was reset, so it may have counted more", false);
      }
    }
  }

  const Fabric& fabric_;
  const PortMap& ports_;
  const Counts& counts_;
  const PortReadings& readings_;
  Faults faults_;
};

}  // namespace

Faults counter_faults(const Fabric& fabric, const PortMap& ports, const Counts& counts) {
  return CounterJudge(fabric, ports, counts).judge();
}

}  // namespace weft
