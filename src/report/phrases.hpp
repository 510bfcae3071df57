#pragma once

// The sentences that the terminal, the web page and OpenSM's log have in common.

#include <string>
#include <vector>

#include <weft/report.hpp>

namespace weft {

std::string_view yes_no(bool value);
std::string_view to_string(MulticastVerdict verdict);
std::string_view to_string(Mood mood);
std::string_view to_string(Loss cause);
std::string_view to_string(Standing standing);

// "8 switches, 145 hosts, 192 links".
std::string fabric_counts(const Fabric& fabric);
// `"leaf 3" (0x…) port 7 -> "spine 1" (0x…) port 2`.
std::string describe(const Fabric& fabric, ChannelId id);
// `"node 5" (LID 12)`, with the LID of this target.
std::string describe(const Fabric& fabric, TargetId id);
std::string describe(const Fabric& fabric, const LoopStep& step);
std::string describe(const Fabric& fabric, const LostRoute& lost);

// ", assuming that ... and that ...", or nothing.
std::string assuming(const Knowledge& knowledge);
// "SAFE: ...", "SAFE ON AN ASSUMPTION: ...", "UNSAFE: ..." "CANNOT JUDGE: ..." or "UNCHECKED: ...".
std::string headline(const Verdict& verdict);
// The same, unless the switches hold something else or a job's flows are lost.
std::string headline(const Assessment& assessment);
// "deadlock_free yes, reply_safe yes, ...".
std::string verdict_list(const Verdict& verdict);
// "weave on 1 VL and 1 SL", and the reason if there is one.
std::string engine_summary(const CheckedRouting& checked);

// The loop that matters most, and the verdict that it breaks. The loop is empty if there is none.
struct WorstLoop {
  std::string_view verdict;
  const CreditLoop& steps;
};
WorstLoop worst_loop(const Verdict& verdict);

std::vector<std::string> each_once(const std::vector<std::string>& warnings);
// Empty if no SL changes.
std::vector<std::string> warnings_of(const Change& change);
// The fabric's warnings and the routing's, then what each lesser failed verdict means in practice.
std::vector<std::string> all_warnings(const Fabric& fabric, const CheckedRouting& checked);

// "120 of 34,848 entries change (0.34%), on 9 switches; no SL changes".
std::string change_counts(const Change& change);
// The same, and whether going there in one step can loop.
std::string change_summary(const Change& change, const Verdict& verdict);
// "in 3 stages; no mix of old and new entries can loop; no working pair is dropped".
std::string update_summary(const UpdateVerdict& verdict, const Knowledge& knowledge, const PlanCost& cost);
std::string cost_summary(const PlanCost& cost);
std::vector<std::string> unchecked_traffic(Uses covers);

}  // namespace weft
