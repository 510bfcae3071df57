#include "report/html/pages.hpp"

#include <fmt/format.h>

#include "report/comparison_report.hpp"
#include "report/fabric_report.hpp"
#include "report/html/assets.hpp"
#include "report/html/chart.hpp"
#include "report/html/html.hpp"
#include "report/html/picture.hpp"
#include "report/text/phrases.hpp"
#include "report/text/routing_report.hpp"
#include "report/text/simulation_report.hpp"
#include "report/whatif_report.hpp"

namespace weft {
namespace {

std::string page(const std::string& verdict, std::string_view mood, const std::string& body) {
  return html_page("Weft: " + verdict, html_element("h1", verdict, mood) + body,
                   body.find("id=\"picture\"") == std::string::npos ? "" : assets::picture_js);
}

void add_cycle(const Fabric& fabric, const std::vector<TracedHop>& cycle, Overlay& overlay) {
  for (const TracedHop& hop : cycle)
    overlay.steps.push_back({hop.channel, fmt::format("{} on VL {}", describe(fabric, hop.channel), hop.vl)});
}

Overlay overlay_of(const Fabric& fabric, const Verdict& verdict) {
  const WorstLoop loop = worst_loop(verdict);
  Overlay overlay{"routes",
                  {verdict.loads.routes.begin(), verdict.loads.routes.end()},
                  fmt::format("The credit loop that breaks {}", loop.verdict)};
  for (const LoopStep& step : loop.steps) overlay.steps.push_back({step.channel, describe(fabric, step)});
  if (!overlay.steps.empty()) return overlay;
  overlay.steps_heading = "A cycle that is possible while the switches are being updated";
  add_cycle(fabric, verdict.transition_loop, overlay);
  return overlay;
}

}  // namespace

std::string fabric_page(const Fabric& fabric, const Shape& shape) {
  Overlay overlay{.steps_heading = "Miscabled and slow links"};
  for (ChannelId id : shape.miscabled) overlay.steps.push_back({id, "miscabled: " + describe(fabric, id)});
  for (const SlowCable& cable : slow_cables(fabric)) {
    const ChannelId id = fabric.socket(cable.at, cable.port).channel;
    if (id != no_id<ChannelId>)
      overlay.steps.push_back({id, fmt::format("at {}: {}", to_string(cable.speed), describe(fabric, id))});
  }
  std::string lists;
  std::vector<std::string> counts;
  for (const auto& [heading, lines] : cabling_findings(fabric, shape)) {
    lists += html_list(heading, lines);
    counts.push_back(fmt::format("{}: {}", heading, grouped(lines.size())));
  }
  return page(fmt::format("{}. {}", shape_summary(shape),
                          counts.empty() ? "Nothing is missing, miscabled or slow" : join(counts)),
              counts.empty() ? "good" : "warn",
              html_facts(fabric_facts(fabric, shape)) + html_list("Warnings", fabric.warnings) +
                  picture_html(fabric, shape, overlay) + lists);
}

std::string routing_page(const Assessment& assessment, const Shape& shape) {
  const Fabric& fabric = assessment.fabric;
  const Verdict& verdict = assessment.checked.verdict;
  std::vector<std::string> lost;
  for (const LostRoute& route : verdict.reach.examples) lost.push_back(describe(fabric, route));
  const bool transition_doubtful = assessment.checked.change && !verdict.transition_safe();
  const bool doubtful =
      verdict.standing() != Standing::proven || !worst_loop(verdict).steps.empty() || transition_doubtful;
  return page(headline(assessment),
              !assessment.passes() ? "bad"
              : doubtful           ? "warn"
                                   : "good",
              html_facts(routing_facts(assessment)) + html_list("Warnings", all_warnings(fabric, assessment.checked)) +
                  html_list("Lost routes, one for each cause", lost) +
                  html_list("Flows with no route", lost_flow_lines(assessment)) +
                  picture_html(fabric, shape, overlay_of(fabric, verdict)) +
                  html_list("Links that the job's flows share", shared_link_lines(assessment)));
}

std::string comparison_page(const Comparison& comparison, const Shape& shape) {
  const Contender* best = nullptr;
  const Verdict* shown = nullptr;
  for (const Contender& each : comparison.contenders) {
    if (!each.verdict || !each.verdict->fit_to_install() || !each.verdict->reply_safe() ||
        each.verdict->standing() != Standing::proven ||
        (shown != nullptr && each.verdict->loads.max_load >= shown->loads.max_load))
      continue;
    best = &each;
    shown = &*each.verdict;
  }
  const std::string body = html_element("p", fabric_counts(comparison.fabric)) +
                           html_table(comparison_table(comparison)) + html_list("Warnings", comparison.fabric.warnings);
  if (shown == nullptr)
    return page("None of these routings is safe for all traffic", "bad",
                body + picture_html(comparison.fabric, shape, {}));
  return page(fmt::format("{} is the best balanced of the safe routings, with max_load {}", best->name,
                          grouped(shown->loads.max_load)),
              "good", body + picture_html(comparison.fabric, shape, overlay_of(comparison.fabric, *shown)));
}

std::string whatif_page(const WhatIf& whatif, const Shape& shape) {
  const Fabric& fabric = whatif.fabric;
  Overlay overlay = overlay_of(fabric, whatif.whole.verdict);
  overlay.steps_heading = "The links of the worst failures";
  overlay.steps.clear();
  for (const Consequence& each : whatif.worst_first) {
    if (overlay.steps.size() >= 10) break;
    for (const auto& [at, port] : each.failure) {
      for (ChannelId id : fabric.leaving(at)) {
        if (port == 0 || fabric.channels[id].from_port == port)
          overlay.steps.push_back(
              {id, fmt::format("{:.2f}% of bandwidth lost: {}", 100 * each.bandwidth_lost, describe(fabric, id))});
      }
    }
  }
  const Consequence worst = whatif.worst_first.empty() ? Consequence{.passes = true} : whatif.worst_first.front();
  return page(
      worst.passes ? fmt::format("The worst failure cuts off {} and costs {:.1f}% of the bandwidth",
                                 counted(worst.hosts_cut_off, "host"), 100 * worst.bandwidth_lost)
                   : "Some failure leaves no safe routing",
      !worst.passes             ? "bad"
      : worst.hosts_cut_off > 0 ? "warn"
                                : "good",
      html_facts(whatif_facts(whatif)) + html_table(whatif_table(whatif, 15)) + picture_html(fabric, shape, overlay));
}

std::string simulation_page(const Experiment& experiment, const Simulation& simulation) {
  const sim::Point* shown = &simulation.points.back();
  std::vector<Chart> charts{{"Throughput", "offered load", "accepted load", {{"", {}}}},
                            {"Latency while steady", "offered load", "cycles", {{"", {}}}},
                            {"Over time", "cycle", "accepted load", {{"", {}}}}};
  for (const sim::Point& point : simulation.points) {
    if (shown->deadlock.empty() && !point.deadlock.empty()) shown = &point;
    charts[0].series[0].marks.push_back({point.offered, point.accepted, point.accepted_margin});
    if (point.state == sim::State::steady)
      charts[1].series[0].marks.push_back({point.offered, point.latency_mean, point.latency_margin});
  }
  for (const sim::Point::Moment& moment : shown->series)
    charts[2].series[0].marks.push_back({moment.cycle, moment.accepted});
  Overlay overlay{fmt::format("% in use at load {:.3g}", shown->offered), {}, "The deadlock"};
  for (ChannelId channel : experiment.fabric.channels.ids()) overlay.values.add(100 * shown->channel_use(channel));
  add_cycle(experiment.fabric, shown->deadlock, overlay);
  const std::string verdict = !shown->deadlock.empty() ? fmt::format("DEADLOCK at load {:.3g}", shown->offered)
                              : shown->completion
                                  ? fmt::format("The workload completes in {:.0f} cycles", *shown->completion)
                                  : fmt::format("{} carries up to {:.3f} of the hosts' link rate",
                                                experiment.routing_name, simulation.throughput());
  return page(verdict,
              !shown->deadlock.empty() ? "bad"
              : experiment.proven      ? "good"
                                       : "warn",
              html_facts(simulation_facts(experiment, simulation)) + html_list("Warnings", experiment.warnings) +
                  html_table(simulation_table(experiment, simulation)) +
                  (shown->completion ? "" : charts_svg(charts, 3)) +
                  picture_html(experiment.fabric, experiment.shape, overlay));
}

}  // namespace weft
