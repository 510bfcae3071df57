// When each stage is sent. One pass is `TablesWanted` and `TablesSent`, within a heavy sweep or alone.

#include <fmt/format.h>

#include <weft/threads.hpp>

#include "control/rollout.hpp"

namespace weft::control {
namespace {

// As the switches know them. Nothing if OpenSM builds the trees.
std::optional<std::set<End>> backbone_ends(const Proven<Stage>& stage) {
  if (stage.routing().backbone.empty()) return std::nullopt;
  const Fabric& fabric = stage.fabric();
  std::set<End> ends;
  for (ChannelId up : stage.routing().backbone) {
    if (up == no_id<ChannelId>) continue;
    const Channel& channel = fabric.channels[up];
    ends.insert({{fabric.node(channel.from).guid, channel.from_port}, {fabric.node(channel.to).guid, channel.to_port}});
  }
  return ends;
}

class Stepper {
 public:
  Stepper(State& state, double now, Effects& effects)
      : state_(state),
        rollout_(state.rollout),
        doubts_(state.doubts),
        pace_(state.pace),
        now_(now),
        effects_(effects),
        log_(effects.log) {}

  void operator()(const Discovered& event) {
    state_.is_heavy_sweep = state_.owes_routing = true;
    state_.is_unread = state_.is_unread || event.is_new_master;
  }

  void operator()(TablesWanted& event) {
    pace_.has_failed = false;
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
    note_answers(event);
    if (doubts_.about_unicast() || event.of_adapters > 0) {
      const unsigned seconds = retry();
      // Any cable that fails during a sweep causes this once.
      log_.lines.push_back(
          {seconds == 1 ? LogLine::Level::warning : LogLine::Level::error,
           fmt::format(
               "the forwarding tables of {} and the SL-to-VL or arbitration tables of {} are not acknowledged, so "
               "the switches may NOT hold the last stage. Trying again in {} s",
               counted(event.forwarding.size(), "switch", "switches"),
               counted(event.lanes.size() + event.of_adapters, "node"), seconds)});
    } else if (state_.is_unread) {
      retry();
    }
    if (is_current()) announce(*state_.goal);
    if (!state_.is_heavy_sweep) end_pass();
  }

  void operator()(const SweepEnded& event) {
    if (!std::exchange(state_.is_heavy_sweep, false) || !rollout_.sent) return;
    state_.flaps.bring_up([&](End end) { return state_.proven_peer(end).has_value(); });
    if (event.lost_multicast && !pace_.has_failed) {
      log_.error(fmt::format("a multicast table is not acknowledged. Trying again in {} s", retry()));
    } else if (!event.lost_multicast && doubts_.about_multicast()) {
      doubts_.earlier_trees.reset();
      doubts_.has_unknown_trees = false;
      start_pause();
      effects_.writes_files = true;
    }
    if (!pace_.has_failed) pace_.failed_passes = 0;
    end_pass();
  }

 private:
  const Routing& sent() const { return rollout_.sent->stage.routing(); }
  bool is_current() const { return state_.goal && state_.goal->is_current; }

  bool changes_trees(const Proven<Stage>& stage) const {
    return !rollout_.sent || backbone_ends(rollout_.sent->stage) != backbone_ends(stage);
  }

  void advance(std::optional<Subnet>& subnet) {
    if (subnet) {
      state_.options = subnet->options;
      pace_.pause = pause_between_stages(subnet->lifetimes, subnet->options.pause);
      note_flaps(*subnet);
    }
    with_threads(state_.options.threads, [&] {
      Clues clues;
      if (state_.is_unread) {
        clues = take_over(state_, *subnet, log_);
        state_.trees_may_be_stale = state_.trees_may_be_stale || !rollout_.sent;
        state_.has_set_lanes =
            state_.has_set_lanes || (state_.goal && !state_.goal->checked.routing.needs_only_tables());
        if (!clues.silent.empty()) return hold_still(*subnet, clues);
        state_.is_unread = false;
      } else if (pace_.seconds_left(now_) > 0 || (state_.owes_routing && !state_.is_heavy_sweep)) {
        // Only a heavy sweep would bring up the cables of a new routing.
        return;
      } else if (doubts_.any()) {
        // A table that is lost once usually arrives with the next try.
        if (subnet && pace_.failed_passes > 1) repair_despite_doubts(*subnet);
        return;
      }
      if (state_.owes_routing) aim(state_, *subnet, clues, effects_);
      if (rollout_.ahead.empty() || !is_current()) return;
      send(std::move(rollout_.ahead.front()));
      rollout_.ahead.pop_front();
    });
  }

  void note_flaps(const Subnet& subnet) {
    Flaps::Unsteady unsteady = state_.flaps.note(subnet.fabric, subnet.inactive, now_, state_.options.steady);
    if (!unsteady.cables.empty()) effects_.steady_at = now_ + unsteady.seconds_until_next;
    state_.flapping = std::move(unsteady.cables);
  }

  // Nothing can be proven while a table is unknown.
  void hold_still(const Subnet& subnet, const Clues& clues) {
    log_.error(fmt::format("{} cannot be read, {} among them, so all keep what they hold and nothing is repaired",
                           counted(clues.silent.size(), "switch", "switches"), guid_text(*clues.silent.begin())));
    if (state_.goal) state_.goal->is_current = false;
    send(foothold(subnet, {}, clues));
    rollout_.is_off_plan = true;
  }

  void repair_despite_doubts(const Subnet& subnet) {
    std::optional<Rollout::Ahead> stage = stage_despite_doubts(state_, subnet);
    if (!stage) return;
    rollout_.summary = fmt::format(
        "routing round what does not answer, in a stage that is proven against all that it may hold; {} without a "
        "route",
        counted(stage->step.waiting_pairs, "host pair is", "host pairs are"));
    log_.warn("change: " + rollout_.summary);
    send(std::move(*stage));
    rollout_.ahead.clear();
    rollout_.stages = 1;
    rollout_.is_off_plan = true;
  }

  void send(Rollout::Ahead next) {
    const std::optional<Proven<Stage>> last = rollout_.sent ? std::optional(rollout_.sent->stage) : std::nullopt;
    if (changes_trees(next.stage)) {
      state_.trees_may_be_stale = true;
      if (!doubts_.earlier_trees) doubts_.earlier_trees = last;
    }
    if (!doubts_.earlier_lanes) doubts_.earlier_lanes = last;
    doubts_.earlier = last;
    doubts_.is_unanswered = true;
    rollout_.sent = std::move(next);
  }

  void note_answers(const TablesSent& event) {
    const std::size_t answered =
        std::erase_if(doubts_.tables, [&](const auto& each) { return !event.forwarding.contains(each.first); });
    if (doubts_.is_unanswered || answered > 0 || !std::ranges::includes(event.lanes, doubts_.lanes)) start_pause();
    for (Guid at : event.forwarding) {
      if (!doubts_.tables.contains(at)) doubts_.tables[at] = earlier_table(doubts_, at);
    }
    doubts_.lanes = event.lanes;
    if (event.lanes.empty()) doubts_.earlier_lanes.reset();
    doubts_.earlier.reset();
    doubts_.is_unanswered = false;
  }

  void start_pause() { pace_.quiet_at = now_ + pace_.pause.seconds; }

  // Returns the seconds until it is tried again, which double each time. By itself OpenSM retries only some lost
  // updates, and only if it sweeps periodically.
  unsigned retry() {
    // A port that never answers must not keep a large subnet sweeping.
    constexpr unsigned most_doublings = 8;
    pace_.has_failed = true;
    const unsigned seconds = 1U << std::min(pace_.failed_passes++, most_doublings);
    effects_.heavy_sweep_at = now_ + seconds;
    return seconds;
  }

  void end_pass() {
    if (pace_.has_failed && (doubts_.any() || state_.is_unread)) return;
    const bool goes_on = is_current() && !rollout_.ahead.empty();
    // A failure may have kept a cable down, and only a heavy sweep brings it up.
    const bool owes_sweep = !pace_.has_failed && pace_.failed_passes > 0;
    if (doubts_.any()) {
      effects_.heavy_sweep_at = now_;
    } else if (owes_sweep || state_.owes_routing || (goes_on && changes_trees(rollout_.ahead.front().stage))) {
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
    if (pace_.has_failed && doubts_.about_unicast()) return log_.info("the routing has " + load);
    if (!rollout_.ahead.empty() || state_.owes_routing) {
      return log_.info(fmt::format("the switches hold stage {} of {}; {} follows after {:.2f} s",
                                   rollout_.stages - rollout_.ahead.size(), rollout_.stages,
                                   state_.owes_routing ? "a routing" : "the next", pace_.seconds_left(now_)));
    }
    log_.info("the switches hold the proven routing; " + load);
    if (state_.rollback == Rollback::in_force)
      log_.info("the rollback is complete: OpenSM can be restarted with its old engine");
    if (pace_.seconds_left(now_) > 0 || doubts_.any()) return;
    for (const std::string& name : goal.drained) {
      if (std::ranges::count(state_.pullable, name) == 0)
        log_.info(fmt::format("\"{}\" is drained, and can be pulled", printable(name)));
    }
    state_.pullable = goal.drained;
  }

  State& state_;
  Rollout& rollout_;
  Doubts& doubts_;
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

Effects step(State& state, double now, Event event) {
  Effects effects;
  std::visit(Stepper(state, now, effects), event);
  return effects;
}

}  // namespace weft::control
