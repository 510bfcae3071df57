#include "report/phrases.hpp"

#include <fmt/core.h>

#include <array>

namespace weft {

std::string_view yes_no(bool value) { return value ? "yes" : "no"; }

std::string_view to_string(MulticastVerdict verdict) {
  return std::array{"unchecked", "safe", "loop"}.at(static_cast<std::size_t>(verdict));
}

std::string_view to_string(Mood mood) {
  return std::array{"", "good", "warn", "bad"}.at(static_cast<std::size_t>(mood));
}

std::string_view to_string(Loss cause) {
  return std::array{"no_entry", "dead_port", "wrong_endpoint", "forwarding_loop", "dropped_sl", "no_way_on"}.at(
      static_cast<std::size_t>(cause));
}

std::string_view to_string(Standing standing) {
  return std::array{"unchecked", "proven", "assumed", "refuted"}.at(static_cast<std::size_t>(standing));
}

std::string fabric_counts(const Fabric& fabric) {
  std::vector<std::string> parts{counted(fabric.switches.size(), "switch", "switches"),
                                 counted(whole_hosts(fabric), "host")};
  if (fabric.plane_count > 1) parts.back() += " on " + counted(fabric.plane_count, "plane");
  if (fabric.aggregation_node_count > 0) parts.push_back(counted(fabric.aggregation_node_count, "aggregation node"));
  if (fabric.router_count > 0) parts.push_back(counted(fabric.router_count, "router"));
  parts.push_back(counted(fabric.link_count(), "link"));
  return join(parts);
}

std::string describe(const Fabric& fabric, ChannelId id) {
  const Channel& channel = fabric.channels[id];
  return fmt::format("{} port {} -> {} port {}", describe(fabric, channel.from),
                     port_text(fabric.node(channel.from), channel.from_port), describe(fabric, channel.to),
                     port_text(fabric.node(channel.to), channel.to_port));
}

std::string describe(const Fabric& fabric, TargetId id) {
  return fmt::format("\"{}\" (LID {})", fabric.nodes[fabric.endpoints[fabric.owner[id]].node].name, fabric.lid(id));
}

std::string describe(const Fabric& fabric, const LoopStep& step) {
  if (step.mlid != 0)
    return fmt::format("{} on VL {}, held by multicast to 0x{:04x} on SL {}", describe(fabric, step.channel), step.vl,
                       step.mlid, step.sl);
  return fmt::format("{} on VL {}, held by {} sending to {} on SL {}", describe(fabric, step.channel), step.vl,
                     describe(fabric, step.source), describe(fabric, step.target), step.sl);
}

std::string describe(const Fabric& fabric, const LostRoute& lost) {
  std::vector<std::string> path;
  path.reserve(lost.path.size());
  for (SwitchId at : lost.path) path.push_back(describe(fabric, at));
  const std::string port = port_text(fabric.node(lost.path.back()), lost.port);
  const std::array<std::string, 6> endings{
      "which has no entry for that LID",
      fmt::format("whose entry is port {}, which has no cable", port),
      fmt::format("whose entry is port {}, which leads to another endpoint", port),
      "where it has been before: a forwarding loop",
      "where its SL is mapped to VL 15, or to a VL that the link does not carry, which discards it",
      fmt::format("whose adaptive group has only port {}, which it came in on", port),
  };
  return fmt::format("from {} to {}: a packet goes to {}, {}", describe(fabric, lost.source),
                     describe(fabric, lost.target), join(path, " then "),
                     endings.at(static_cast<std::size_t>(lost.cause)));
}

std::string assuming(const Knowledge& knowledge) {
  const std::vector<std::string> assumptions = knowledge.texts(Certainty::assumed);
  return assumptions.empty() ? "" : ", assuming that " + join(assumptions, " and that ");
}

std::string headline(const Verdict& verdict) {
  const Reachability& reach = verdict.reach;
  const std::string connected = counted(reach.host_pairs - reach.disconnected_pairs,
                                        reach.disconnected_pairs == 0 ? "host pair" : "connected host pair");
  if (!verdict.unknowns().empty()) return "CANNOT JUDGE: " + join(verdict.unknowns(), "; ");
  if (verdict.standing() == Standing::unchecked) return "UNCHECKED: nothing is proven about this routing";
  if (verdict.passes()) {
    return fmt::format("SAFE{}: no credit loop between hosts, and none of {} is lost{}{}",
                       verdict.standing() == Standing::proven ? "" : " ON AN ASSUMPTION", connected,
                       assuming(verdict.knowledge),
                       verdict.multicast == MulticastVerdict::unchecked ? ". Multicast is unchecked" : "");
  }
  std::vector<std::string> faults;
  if (!verdict.deadlock_free()) {
    faults.emplace_back("a credit loop can deadlock the fabric");
  } else if (verdict.multicast == MulticastVerdict::loop) {
    faults.emplace_back("multicast closes a credit loop that can deadlock the fabric");
  }
  if (reach.lost_pairs > 0)
    faults.push_back(fmt::format("the tables lose {} of {}", grouped(reach.lost_pairs), connected));
  return "UNSAFE: " + join(faults, ", and ") + assuming(verdict.knowledge);
}

std::string headline(const Assessment& assessment) {
  const Verdict& verdict = assessment.checked.verdict;
  std::vector<std::string> faults;
  if (!verdict.passes()) faults.push_back(headline(verdict));
  if (const std::optional<Deviation>& deviation = assessment.deviation; deviation && deviation->any()) {
    std::vector<std::string> parts;
    if (deviation->entries > 0)
      parts.push_back(fmt::format("{} of {} entries differ from the folder's", grouped(deviation->entries_differing),
                                  grouped(deviation->entries)));
    if (deviation->lanes_differ) parts.emplace_back("the SL-to-VL tables differ");
    if (deviation->sls_differing > 0)
      parts.push_back("the SLs of " + counted(deviation->sls_differing, "path") + " differ");
    faults.push_back("NOT AS SAVED: " + join(parts, ", and "));
  }
  if (const std::optional<JobLoad>& job = assessment.job; job && job->lost_flows > 0)
    faults.push_back(
        fmt::format("NO ROUTE for {} of the job's {}", grouped(job->lost_flows), counted(job->flows, "flow")));
  return faults.empty() ? headline(verdict) : join(faults, ". ");
}

std::string verdict_list(const Verdict& verdict) {
  if (!verdict.finished.routing()) return "unchecked";
  return fmt::format(
      "deadlock_free {}, reply_safe {}, sl0_safe {}, deadlock_free_all_lids {}, mixed_sl_safe {}, multicast {}",
      yes_no(verdict.deadlock_free()), yes_no(verdict.reply_safe()), yes_no(verdict.sl0_safe()),
      yes_no(verdict.deadlock_free_all_lids()), yes_no(verdict.mixed_sl_safe()), to_string(verdict.multicast));
}

std::string engine_summary(const CheckedRouting& checked) {
  return fmt::format("{} on {} and {}{}", checked.routing.engine, counted(checked.verdict.vls, "VL"),
                     counted(checked.verdict.sls, "SL"),
                     checked.reason.empty() ? "" : " (auto: " + checked.reason + ")");
}

WorstLoop worst_loop(const Verdict& verdict) {
  if (!verdict.deadlock_free()) return {"deadlock_free", verdict.loops.granted};
  if (!verdict.loops.multicast.empty()) return {"multicast", verdict.loops.multicast};
  if (!verdict.deadlock_free_all_lids()) return {"deadlock_free_all_lids", verdict.loops.all_lids};
  if (!verdict.reply_safe()) return {"reply_safe", verdict.loops.replies};
  if (!verdict.sl0_safe()) return {"sl0_safe", verdict.loops.sl0};
  return {"mixed_sl_safe", verdict.loops.mixed};
}

std::vector<std::string> each_once(const std::vector<std::string>& warnings) {
  std::vector<std::string> distinct;
  for (const std::string& warning : warnings) add_once(distinct, warning);
  return distinct;
}

std::vector<std::string> warnings_of(const Change& change) {
  if (change.sl_changes == 0) return {};
  return {
      fmt::format("SLs CHANGE for {}. Open connections keep their old SL, and can then deadlock the fabric: restart "
                  "the jobs that use them",
                  counted(change.sl_changes, "host pair"))};
}

std::vector<std::string> all_warnings(const Fabric& fabric, const CheckedRouting& checked) {
  std::vector<std::string> warnings = fabric.warnings;
  warnings.insert(warnings.end(), checked.warnings.begin(), checked.warnings.end());
  if (!checked.routing.remark.empty()) warnings.push_back(checked.routing.remark);
  if (!checked.routing.groups.empty() && !checked.routing.provenance.is_imported) {
    warnings.emplace_back(
        "stock OpenSM cannot install adaptive groups, with or without Weft's plugin. They are for the simulator, and "
        "for a subnet manager that can program them");
  }
  const Verdict& verdict = checked.verdict;
  if (verdict.reach.lost_other_pairs > 0) {
    warnings.push_back(
        fmt::format("the tables lose {} from or to a switch or aggregation node, which management traffic needs",
                    counted(verdict.reach.lost_other_pairs, "route")));
  }
  if (checked.change) std::ranges::copy(warnings_of(*checked.change), std::back_inserter(warnings));
  if (!verdict.deadlock_free()) return warnings;
  if (verdict.multicast == MulticastVerdict::loop)
    warnings.emplace_back(
        "multicast loop: the multicast trees close a credit loop with the unicast routes, so IPoIB traffic can "
        "deadlock the fabric");
  if (!verdict.reply_safe()) {
    warnings.emplace_back(
        "not reply_safe: the accepting side of a Linux connection answers on the initiator's SL, not on the SL of its "
        "own path, and those answers can close a credit loop. The engine auto is safe whatever SLs applications use");
  }
  if (!verdict.sl0_safe()) {
    warnings.emplace_back(
        "not sl0_safe: applications must take their SL from path records. UCX and NCCL cannot, and send "
        "everything on SL 0, so they can deadlock the fabric. The engine auto is safe whatever they do");
  }
  if (verdict.reply_safe() && verdict.sl0_safe() && !verdict.mixed_sl_safe()) {
    warnings.emplace_back(
        "not mixed_sl_safe: the fabric can deadlock when some applications send on SL 0 and others on the SL of their "
        "path record, although either kind is safe alone. The engine auto is safe whatever they do");
  }
  if (!verdict.deadlock_free_all_lids()) {
    warnings.emplace_back(
        "not deadlock_free_all_lids: traffic from or to switches or aggregation nodes, such as in-band management "
        "and SHARP, can close a credit loop");
  }
  return warnings;
}

std::string change_counts(const Change& change) {
  std::string sls =
      change.sl_changes == 0 ? "no SL changes" : "SLs CHANGE for " + counted(change.sl_changes, "host pair");
  if (!change.tables_known) return sls;
  return fmt::format(
      "{} of {} entries change ({:.2f}%), on {}; {}{}{}", grouped(change.entries_changed), grouped(change.entries),
      100 * change.share_changed(), counted(change.switches_changed, "switch", "switches"), sls,
      change.lanes_changed ? "; SL-to-VL tables change" : "",
      change.moved_lids == 0 ? ""
                             : fmt::format("; {} another LID", counted(change.moved_lids, "port has", "ports have")));
}

std::string change_summary(const Change& change, const Verdict& verdict) {
  if (!change.tables_known)
    return change_counts(change) + "; the earlier tables are unknown, so the transition is unchecked";
  return fmt::format(
      "{}; {}{}", change_counts(change),
      !verdict.finished.transition() ? "the transition is unchecked"
      : !verdict.transition_safe()
          ? "a mix of old and new entries can loop until every switch is updated; weft update plans stages that cannot"
      : change.multicast_known ? "no mix of old and new entries can loop"
                               : "no mix of old and new unicast entries can loop, and multicast is unchecked",
      verdict.finished.transition() ? assuming(verdict.transition_knowledge) : "");
}

std::vector<std::string> unchecked_traffic(Uses covers) {
  std::vector<std::string> kinds;
  for (const auto& [covered, name] : {std::pair(covers.switches, "switches"),
                                      {covers.replies, "replies"},
                                      {covers.sl0, "sl0"},
                                      {covers.multicast, "multicast"}}) {
    if (!covered) kinds.emplace_back(name);
  }
  return kinds;
}

std::string cost_summary(const PlanCost& cost) {
  const auto outage = [&](bool PlanCost::OfStage::*harm, const char* what) {
    return cost.count(harm) == 0 ? "" : fmt::format(", cuts {} for {:.1f} s", what, cost.seconds_of(harm));
  };
  return fmt::format("it takes {:.1f} s{}{}, and its highest max_load is {}", cost.seconds(),
                     outage(&PlanCost::OfStage::cuts_multicast, "multicast"),
                     outage(&PlanCost::OfStage::cuts_management, "some routes to switches"), grouped(cost.max_load()));
}

std::string update_summary(const UpdateVerdict& verdict, const Knowledge& knowledge, const PlanCost& cost) {
  if (!verdict.proven()) return "the transition is unchecked";
  Uses always = every_use;
  for (const StepVerdict& step : verdict.steps()) {
    always = {always.switches && step.covers.switches, always.replies && step.covers.replies,
              always.sl0 && step.covers.sl0, always.multicast && step.covers.multicast};
  }
  const std::size_t loop_ends = verdict.old_loop_ends();
  return fmt::format(
      "in {}; {}; {}; {}{}{}", counted(verdict.steps().size(), "stage"),
      loop_ends != 0 ? fmt::format("the old routing has a CREDIT LOOP until stage {}, and no step adds one", loop_ends)
      : knowledge.of(Part::connections) != Certainty::known
          ? "SLs CHANGE, and connections that stay open on their old SL CAN LOOP"
      : knowledge.overall() == Certainty::unknown
          ? "the transition is NOT PROVEN, since " + join(knowledge.texts(Certainty::unknown), "; ")
          : "no mix of old and new entries can loop",
      verdict.hitless() ? "no working pair is dropped"
                        : counted(verdict.dropped_pairs(), "host pair waits", "host pairs wait") + " for a later stage",
      cost_summary(cost), always == every_use ? "" : "; unchecked in some step: " + join(unchecked_traffic(always)),
      assuming(knowledge));
}

}  // namespace weft
