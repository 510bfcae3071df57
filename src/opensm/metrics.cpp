#include "opensm/metrics.hpp"

namespace weft::opensm {

void write_metrics(Output& out, const Metrics& metrics) {
  const auto declare = [&](const char* name, const char* help) {
    out.print("# HELP weft_{0} {1}\n# TYPE weft_{0} gauge\n", name, help);
  };
  const auto gauge = [&](const char* name, auto value, const char* help) {
    declare(name, help);
    out.print("weft_{} {}\n", name, value);
  };
  const Verdict& verdict = metrics.verdict;
  declare("verdict", "1 if it is proven for today's fabric, else 0.");
  for (const auto& [name, holds] : {std::pair("deadlock_free", verdict.deadlock_free()),
                                    {"reply_safe", verdict.reply_safe()},
                                    {"sl0_safe", verdict.sl0_safe()},
                                    {"mixed_sl_safe", verdict.mixed_sl_safe()},
                                    {"deadlock_free_all_lids", verdict.deadlock_free_all_lids()},
                                    {"multicast_safe", verdict.multicast == MulticastVerdict::safe},
                                    {"transition_safe", metrics.transition_proven}}) {
    out.print("weft_verdict{{name=\"{}\"}} {:d}\n", name, holds);
  }
  gauge("acknowledged", metrics.acknowledged ? 1 : 0, "1 if the switches have acknowledged all that they were sent.");
  gauge("stage", metrics.stage, "The stage of the last update that the switches were sent.");
  gauge("stages", metrics.stages, "The stages that it has.");
  declare("lost_pairs", "Pairs of hosts that this stage does not deliver; NaN if the last routing failed.");
  out.print("weft_lost_pairs {}\n", verdict.finished.routing()
                                        ? std::to_string(verdict.reach.unreachable_pairs() + metrics.waiting_pairs)
                                        : "NaN");
  gauge("drained_cables", metrics.drained_cables, "Cables that are kept out of use.");
  gauge("max_load", metrics.max_load, "Routes between hosts on the busiest channel, at the last stage.");
  gauge("load_bound", metrics.load_bound, "No routing of this fabric has a lower max_load.");
  gauge("last_routing_timestamp_seconds", metrics.routed_at, "When the last routing was computed.");
  gauge("last_routing_duration_seconds", metrics.routing_seconds, "How long it took, with its check and plan.");
}

}  // namespace weft::opensm
