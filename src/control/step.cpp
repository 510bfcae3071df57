// When each stage is sent. One pass is `TablesWanted` and `TablesSent`, within a heavy sweep or alone.

#include <fmt/format.h>

#include <weft/threads.hpp>

#include "control/rollout.hpp"
#include "routing/carry_over.hpp"

namespace weft::control {
namespace {

// One port that never answers must not leave every later failure unrepaired.
constexpr unsigned patient_tries = 3;

class Stepper {
 public:
  Stepper(State& state, double now, Effects& effects)
      : state_(state), rollout_(state.rollout), pace_(state.pace), now_(now), effects_(effects), log_(effects.log) {}

  void operator()(const Discovered& event) {
    state_.is_heavy_sweep = state_.owes_routing = true;
    state_.is_unread = state_.is_unread || event.is_new_master;
  }

  void operator()(TablesWanted& event) {
    pace_.is_new = pace_.is_unsettled;
    const bool has_advanced = (event.subnet || !state_.needs_subnet()) && log_.guard([&] { advance(event.subnet); });
    if (!has_advanced) state_.owes_routing = false;
    if (!has_advanced && state_.goal) state_.goal->is_current = false;
    if (!rollout_.sent || (!has_advanced && event.has_fallback)) {
      state_.is_unread = effects_.writes_files = true;
      return;
    }
    // After a failure OpenSM would answer path queries from empty tables, and with the wrong SLs.
    if (!has_advanced) log_.error("keeping the old tables: routes over any cable that has failed stay broken");
    effects_.install = rollout_.sent->stage;
    state_.has_set_lanes = state_.has_set_lanes || !sent().needs_only_tables();
  }

  void operator()(const TablesSent& event) {
    effects_.writes_files = true;
    if (event.is_exiting) return;
    if (event.forwarding_tables + event.lane_tables == 0) {
      acknowledge();
    } else {
      const unsigned seconds = retry();
      // Any cable that fails during a sweep causes this once.
      log_.lines.push_back(
          {seconds == 1 ? LogLine::Level::warning : LogLine::Level::error,
           fmt::format(
               "{} and {} are not acknowledged, so the switches may NOT hold what was proven. Trying again in {} s",
               counted(event.forwarding_tables, "forwarding table"),
               counted(event.lane_tables, "SL-to-VL or arbitration table"), seconds)});
    }
    if (is_current()) announce(*state_.goal);
    if (!state_.is_heavy_sweep) end_pass(false);
  }

  void operator()(const SweepEnded& event) {
    if (std::exchange(state_.is_heavy_sweep, false) && !state_.is_unread) end_pass(event.had_errors);
  }

 private:
  const Routing& sent() const { return rollout_.sent->stage.routing(); }
  bool is_current() const { return state_.goal && state_.goal->is_current; }
  bool changes_trees() const {
    return !rollout_.sent || sent().backbone != rollout_.ahead.front().stage.routing().backbone;
  }

  // Until then the switches get the same stage again.
  bool must_wait(const std::optional<Subnet>& subnet) const {
    if (!pace_.is_unsettled) return pace_.seconds_left(now_) > 0;
    return pace_.failed_tries < patient_tries ||
           carry_over(rollout_.sent->stage.fabric(), sent(), subnet->fabric).same_fabric();
  }

  void advance(std::optional<Subnet>& subnet) {
    if (subnet) {
      state_.options = subnet->options;
      pace_.pause = pause_between_stages(subnet->lifetimes, subnet->options.pause);
    }
    if (!state_.is_unread && must_wait(subnet)) return;
    with_threads(state_.options.threads, [&] {
      Clues clues;
      if (std::exchange(state_.is_unread, false)) {
        clues = take_over(state_, *subnet, log_);
        state_.trees_may_be_stale = state_.trees_may_be_stale || !rollout_.sent;
        state_.has_set_lanes =
            state_.has_set_lanes || (state_.goal && !state_.goal->checked.routing.needs_only_tables());
      }
      if (state_.owes_routing) aim(state_, *subnet, clues, now_, effects_);
    });
    if (rollout_.ahead.empty() || !is_current()) return;
    if (changes_trees()) pace_.failed_sweeps = pace_.failed_sweeps.value_or(0);
    state_.trees_may_be_stale = state_.trees_may_be_stale || changes_trees();
    rollout_.sent = std::move(rollout_.ahead.front());
    rollout_.ahead.pop_front();
    pace_.is_unsettled = pace_.is_new = true;
  }

  // Starts the pause, or starts it again if the same stage has gone on to send more.
  void acknowledge() {
    pace_.is_unsettled = false;
    pace_.failed_tries = 0;
    if (pace_.is_new) pace_.quiet_at = now_ + pace_.pause.seconds;
  }

  // Returns the seconds until it is tried again, which double each time. By itself OpenSM retries only some lost
  // updates, and only if it sweeps periodically.
  unsigned retry() {
    // A port that never answers must not keep a large subnet sweeping.
    constexpr unsigned most_doublings = 8;
    pace_.is_unsettled = true;
    const unsigned seconds = 1U << std::min(pace_.failed_tries++, most_doublings);
    effects_.heavy_sweep_at = now_ + seconds;
    return seconds;
  }

  void end_pass(bool had_errors) {
    if (pace_.is_unsettled) return;
    if (had_errors && pace_.failed_sweeps) {
      // OpenSM does not say what failed, so after a few sweeps the error is taken to be about something else.
      if (++*pace_.failed_sweeps <= patient_tries) return static_cast<void>(retry());
      log_.error("sweeps keep failing, so the switches may NOT hold the proven multicast trees");
    }
    pace_.failed_sweeps.reset();
    acknowledge();
    const bool goes_on = is_current() && !rollout_.ahead.empty();
    if (state_.owes_routing || (goes_on && changes_trees())) {
      effects_.heavy_sweep_at = pace_.quiet_at;
    } else if (goes_on || (is_current() && state_.pullable != state_.goal->drained)) {
      effects_.routing_at = pace_.quiet_at;
    }
  }

  // Loads are counted only now, so that no figure holds up the tables.
  void announce(Goal& goal) {
    if (!goal.loads)
      with_threads(state_.options.threads, [&] { goal.loads = loads_of(goal.fabric, goal.checked.routing); });
    const std::string load =
        fmt::format("max_load {} (lower bound {})", grouped(goal.loads->max_load), grouped(goal.loads->load_bound));
    if (pace_.is_unsettled) return log_.info("the routing has " + load);
    if (!rollout_.ahead.empty() || state_.owes_routing) {
      return log_.info(fmt::format("the switches hold stage {} of {}; {} follows after {:.2f} s",
                                   rollout_.stages - rollout_.ahead.size(), rollout_.stages,
                                   state_.owes_routing ? "a routing" : "the next", pace_.seconds_left(now_)));
    }
    log_.info("the switches hold the proven routing; " + load);
    if (goal.is_rollback) log_.info("the rollback is complete: OpenSM can be restarted with its old engine");
    if (pace_.seconds_left(now_) > 0) return;
    for (const std::string& name : goal.drained) {
      if (std::ranges::count(state_.pullable, name) == 0)
        log_.info(fmt::format("\"{}\" is drained, and can be pulled", printable(name)));
    }
    state_.pullable = goal.drained;
  }

  State& state_;
  Rollout& rollout_;
  Pace& pace_;
  double now_;
  Effects& effects_;
  Log& log_;
};

}  // namespace

bool Log::guard(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const std::filesystem::filesystem_error& failure) {
    error(plain_words(failure));
  } catch (const std::exception& failure) {
    error(failure.what());
  }
  return false;
}

bool State::needs_subnet() const { return is_unread || owes_routing || pace.failed_tries >= patient_tries; }

Effects step(State& state, double now, Event event) {
  Effects effects;
  std::visit(Stepper(state, now, effects), event);
  return effects;
}

}  // namespace weft::control
