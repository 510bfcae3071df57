#include "report/metrics.hpp"

#include <cmath>

#include "control/rollout.hpp"

namespace weft::control {

std::uint64_t lost_pairs(const State& state) {
  const Rollout& rollout = state.rollout;
  const std::uint64_t for_good =
      state.goal && state.goal->is_current ? state.goal->checked.verdict.reach.unreachable_pairs() : 0;
  const std::uint64_t for_now = rollout.sent ? rollout.sent->step.waiting_pairs : 0;
  return rollout.is_off_plan ? std::max(for_good, for_now) : for_good + for_now;
}

void write_metrics(Output& out, const State& state) {
  const Rollout& rollout = state.rollout;
  const bool is_current = state.goal && state.goal->is_current;
  Metrics metrics;
  const Verdict verdict = is_current ? state.goal->checked.verdict : Verdict{};
  // On the way the switches hold a mix, of which only as much is true as its step proves.
  const bool is_there = rollout.is_at_goal() && !state.doubts.any();
  const bool is_free = is_there || (rollout.sent && rollout.sent->step.loop.empty());
  const Uses uses = is_there ? every_use : is_free ? rollout.sent->step.covers : Uses{};
  metrics.declare("verdict", "1 if it is proven of all that the switches may hold, else 0.");
  for (const auto& [name, holds] : {std::pair("deadlock_free", verdict.deadlock_free() && is_free),
                                    {"reply_safe", verdict.reply_safe() && uses.replies},
                                    {"sl0_safe", verdict.sl0_safe() && uses.sl0},
                                    {"mixed_sl_safe", verdict.mixed_sl_safe() && uses.replies && uses.sl0},
                                    {"deadlock_free_all_lids", verdict.deadlock_free_all_lids() && uses.switches},
                                    {"multicast_safe", verdict.multicast == MulticastVerdict::safe && uses.multicast},
                                    {"transition_safe", is_current && rollout.is_proven}}) {
    metrics.sample({{"name", name}}, holds ? 1 : 0);
  }
  metrics.gauge("acknowledged", state.is_unread || state.doubts.any() || state.pace.has_failed ? 0 : 1,
                "1 if the switches have acknowledged all that they were sent.");
  metrics.gauge("stage", rollout.stages - rollout.ahead.size(),
                "The stage of the last update that the switches were sent.");
  metrics.gauge("stages", rollout.stages, "The stages that it has.");
  metrics.gauge("lost_pairs", verdict.finished.routing() ? static_cast<double>(lost_pairs(state)) : std::nan(""),
                "Pairs of hosts that this stage does not deliver; NaN if the last routing failed.");
  metrics.gauge("drained_cables", is_current ? state.goal->checked.routing.provenance.drained.size() : 0,
                "Cables that are kept out of use.");
  const bool has_loads = state.goal && state.goal->loads;
  metrics.gauge("max_load",
                !rollout.is_at_goal() && rollout.sent ? rollout.sent->max_load.value_or(0)
                : has_loads                           ? state.goal->loads->max_load
                                                      : 0,
                "Routes between hosts on the busiest channel, at this stage.");
  metrics.gauge("load_bound", has_loads ? state.goal->loads->load_bound : 0,
                "No routing of this fabric has a lower max_load.");
  metrics.gauge("last_routing_timestamp_seconds", state.routed_at, "When the last routing was computed.");
  metrics.gauge("last_routing_duration_seconds", state.routing_seconds, "How long it took, with its check and plan.");
  out.write(metrics.text());
}

}  // namespace weft::control
