#include <fmt/core.h>

#include "fabric/names.hpp"
#include "report/text/phrases.hpp"
#include "report/text/routing_report.hpp"
#include "report/text/text_layout.hpp"

namespace weft {
namespace {

std::string loop_text(const Fabric& fabric, const WorstLoop& loop) {
  if (loop.steps.empty()) return "";
  std::string text = fmt::format(
      "\nThis credit loop breaks {}. Each step waits for the next, and the last for the first:\n", loop.verdict);
  for (std::size_t i = 0; i < loop.steps.size(); ++i)
    text += fmt::format("{:3}. {}\n", i + 1, describe(fabric, loop.steps[i]));
  return text;
}

std::string transition_text(const Fabric& fabric, const Verdict& verdict) {
  return verdict.transition_loop.empty() ? ""
                                         : "\nThis cycle is possible while the switches are being updated:\n" +
                                               cycle_lines(fabric, verdict.transition_loop);
}

std::string losses_text(const Fabric& fabric, const Reachability& reach) {
  std::string text = reach.examples.empty() ? "" : "\nLost routes, one for each cause:\n";
  for (const LostRoute& lost : reach.examples) text += fmt::format("  {}\n", describe(fabric, lost));
  return text;
}

}  // namespace

Facts routing_facts(const Assessment& assessment) {
  const Fabric& fabric = assessment.fabric;
  const Verdict& verdict = assessment.checked.verdict;
  const Loads& loads = verdict.loads;
  Facts facts{
      {"fabric", fabric_counts(fabric)},
      {"engine", engine_summary(assessment.checked)},
      {"verdicts", verdict_list(verdict)},
      {"load", fmt::format("max_load {} (lower bound {}), stretch {:.3f}, permutation bandwidth {:.3f}",
                           grouped(loads.max_load), grouped(loads.load_bound), loads.stretch,
                           assessment.permutation_bandwidth)},
  };
  if (const std::optional<JobSpeeds>& jobs = assessment.jobs) {
    facts.emplace_back("jobs",
                       fmt::format("ring {:.2f}, shift {:.2f}, butterfly {:.2f} of link speed, on {} of {}; the cables "
                                   "allow at most {:.2f}, {:.2f} and {:.2f}",
                                   jobs->speed[0], jobs->speed[1], jobs->speed[2], counted(jobs->servers, "server"),
                                   counted(jobs->rails, "rail"), jobs->limit[0], jobs->limit[1], jobs->limit[2]));
  }
  if (verdict.reach.disconnected_pairs > 0) {
    facts.emplace_back("pieces", fmt::format("{}, with {} that no cables join", grouped(fabric.piece_count),
                                             counted(verdict.reach.disconnected_pairs, "host pair")));
  }
  if (verdict.reach.disconnected_pairs > 0) facts.emplace_back("cut off", host_names(fabric, hosts_apart(fabric), 16));
  if (const AdaptiveGroups& groups = assessment.checked.routing.groups; !groups.empty()) {
    facts.emplace_back("adaptive",
                       fmt::format("{} of {} entries have a group. The verdicts cover every choice, max_load spreads "
                                   "routes evenly over them, and the bandwidths are those of the static ports",
                                   grouped(adaptive_entries(groups)), grouped(groups.numbers.size())));
  }
  if (assessment.checked.change) facts.emplace_back("change", change_summary(*assessment.checked.change, verdict));
  if (const std::optional<Deviation>& deviation = assessment.deviation) {
    facts.emplace_back("read back", deviation->entries == 0 ? "no forwarding tables, so the folder's stand in"
                                                            : fmt::format("{} of {} entries differ from the folder's",
                                                                          grouped(deviation->entries_differing),
                                                                          grouped(deviation->entries)));
    if (deviation->any()) facts.emplace_back("as dumped", verdict.passes() ? "passes the check" : "fails the check");
  }
  if (const std::optional<JobLoad>& job = assessment.job) {
    facts.emplace_back(
        "job",
        fmt::format("{} on {}: {:.1f}% of link rate on average{}, {:.1f}% for the slowest flow; {}",
                    job_pattern_names().at(static_cast<std::size_t>(job->pattern)), counted(job->ports, "port"),
                    100 * job->mean_bandwidth, job->gigabits > 0 ? fmt::format(" ({:.1f} Gb/s)", job->gigabits) : "",
                    100 * job->slowest_flow, counted(job->shared.size(), "shared link")));
    if (job->bottleneck != no_id<ChannelId>) facts.emplace_back("bottleneck", describe(fabric, job->bottleneck));
  }
  const Routing& routing = assessment.checked.routing;
  if (routing.provenance.is_imported && !routing.remark.empty() && !verdict.passes())
    facts.emplace_back("missing", routing.remark);
  if (verdict.passes() && !routing.provenance.is_imported) {
    facts.emplace_back(
        "lfts.dump",
        assessment.lfts_alone_safe ? "safe alone, as OpenSM's file engine loads it; that engine never re-routes"
        : assessment.lfts_alone_unicast_safe
            ? "NOT proven safe alone: its unicast routes have no loop, but OpenSM's file engine adds multicast "
              "trees of its own, which can close one"
            : "NOT safe alone: OpenSM's file engine sets no SLs or SL-to-VL tables, and never re-routes");
  }
  return facts;
}

std::vector<std::string> shared_link_lines(const Assessment& assessment) {
  std::vector<std::string> lines;
  if (!assessment.job) return lines;
  for (const auto& [channel, flows] : assessment.job->shared)
    lines.push_back(fmt::format("{}: {}", counted(flows, "flow"), describe(assessment.fabric, channel)));
  return lines;
}

std::vector<std::string> lost_flow_lines(const Assessment& assessment) {
  std::vector<std::string> lines;
  if (!assessment.job) return lines;
  for (const auto& [source, destination] : assessment.job->lost)
    lines.push_back(
        fmt::format("from {} to {}", describe(assessment.fabric, source), describe(assessment.fabric, destination)));
  return lines;
}

Facts cutover_facts(const Assessment& before, const Assessment& after) {
  const auto summary = [](const Assessment& each) {
    return fmt::format("{}; max_load {}, permutation bandwidth {:.3f}; {}", engine_summary(each.checked),
                       grouped(each.checked.verdict.loads.max_load), each.permutation_bandwidth,
                       headline(each.checked.verdict));
  };
  return {{"old", summary(before)},
          {"new", summary(after)},
          {"change", change_summary(after.checked.change.value_or(Change{}), after.checked.verdict)}};
}

std::string cutover_text(const Assessment& before, const Assessment& after) {
  return aligned_facts(cutover_facts(before, after)) + transition_text(after.fabric, after.checked.verdict);
}

std::string routing_text(const Assessment& assessment) {
  const Fabric& fabric = assessment.fabric;
  const Verdict& verdict = assessment.checked.verdict;
  return fmt::format("{}\n\n{}{}{}{}{}{}", headline(assessment), aligned_facts(routing_facts(assessment)),
                     loop_text(fabric, worst_loop(verdict)), losses_text(fabric, verdict.reach),
                     transition_text(fabric, verdict),
                     listed_lines("Flows with no route", lost_flow_lines(assessment), 20),
                     listed_lines("Shared links, the most crowded first", shared_link_lines(assessment), 20));
}

}  // namespace weft
