#include "sweep/study_report.hpp"

#include <fmt/format.h>

#include <set>

#include <cmath>
#include "report/html/chart.hpp"
#include "report/html/html.hpp"
#include "sim/core/simulate.hpp"
#include "sweep/record.hpp"

namespace weft {
namespace {

std::string panel_name(const Panel& panel) {
  return printable(
      fmt::format("{}, {}{}", panel.fabric, panel.traffic, panel.variant.empty() ? "" : ", " + panel.variant));
}

// `least_margin` is what the samples cannot show: the error of a single run, or the step of a search.
std::optional<Estimate> gain_over(std::span<const double> samples, std::span<const double> baseline,
                                  double least_margin) {
  if (estimate(baseline).mean <= 0) return std::nullopt;
  const Estimate found = gain(samples, baseline);
  return Estimate{found.mean, std::max(found.margin, least_margin * (1 + found.mean))};
}

double joint_error(Estimate one, Estimate other) {
  return one.mean > 0 && other.mean > 0 ? std::hypot(one.margin / one.mean, other.margin / other.mean) : 0;
}

std::optional<Estimate> throughput_gain(const Curve& curve, const Curve& baseline) {
  return gain_over(curve.throughputs, baseline.throughputs,
                   curve.seeds > 1 ? 0 : joint_error(curve.throughput, baseline.throughput));
}

std::optional<Estimate> saturation_gain(const Curve& curve, const Curve& baseline) {
  if (!curve.is_searched || !baseline.is_searched) return std::nullopt;
  return gain_over(curve.saturations, baseline.saturations, sim::search_precision);
}

std::optional<Estimate> latency_gain(const Curve& curve, const Curve& baseline, double load) {
  if (load == 0) return std::nullopt;
  const Curve::AtLoad& own = curve.loads.at(load);
  const Curve::AtLoad& base = baseline.loads.at(load);
  return gain_over(own.latencies, base.latencies, curve.seeds > 1 ? 0 : joint_error(own.latency, base.latency));
}

std::string change(std::optional<Estimate> gain) {
  // Adding zero turns -0 into 0.
  return gain ? fmt::format("{:+.1f}% +-{:.1f}", std::round(1000 * gain->mean) / 10 + 0.0, 100 * gain->margin) : "-";
}

std::string with_margin(Estimate value) {
  if (value.margin >= value.mean) return fmt::format("{:.3f}, too few runs", value.mean);
  return fmt::format("{:.3f} +-{:.3f}", value.mean, std::ceil(1000 * value.margin) / 1000);
}

std::string saturation_text(const Curve& curve) {
  if (const Json cycles = curve.first_result.value("completion_cycles", Json()); cycles.is_number())
    return fmt::format("ends after {:.0f} cycles", cycles.get<double>());
  if (curve.saturation.mean == 0) return "never steady";
  if (curve.is_searched) return with_margin(curve.saturation);
  return curve.last_steady_load() == 0 ? "seldom steady" : fmt::format("{:.3f} or more", curve.last_steady_load());
}

Table panel_table(const Study& study, const Panel& panel) {
  const Curve* baseline = panel.find(study.baseline);
  Table table{
      {{"routing", "VLs", "SLs", "routers", "first latency", "ceiling", "saturation", "throughput", "at top load"}}};
  if (baseline != nullptr) table.rows.front().push_back("vs " + printable(study.baseline));
  for (const Curve& curve : panel.curves) {
    const Json& first = curve.first_result;
    if (first.contains("refusal")) {
      table.rows.push_back({printable(curve.routing), "refused: " + printable(first.at("refusal").get<std::string>())});
      continue;
    }
    table.rows.push_back({printable(curve.routing) + (curve.deadlocked             ? " (DEADLOCKED)"
                                                      : first.at("proven") == true ? ""
                                                                                   : " (UNPROVEN)"),
                          first.at("vls").dump(), first.at("sls").is_null() ? "-" : first.at("sls").dump(),
                          fmt::format("{:.2f}", first.at("routers_mean").get<double>()),
                          fmt::format("{:.1f}", curve.loads.begin()->second.latency.mean),
                          curve.ceiling ? fmt::format("{:.3f}", *curve.ceiling) : "-", saturation_text(curve),
                          with_margin(curve.throughput), fmt::format("{:.3f}", curve.at_highest_load)});
    if (baseline != nullptr)
      table.rows.back().push_back(&curve == baseline ? "" : change(throughput_gain(curve, *baseline)));
  }
  return table;
}

// Among the loads of which the subject accepts at least 95%; 0 if there is none.
double load_of_largest_cut(const Curve& subject, const Curve& baseline) {
  std::pair best(std::numeric_limits<double>::infinity(), 0.0);
  for (const auto& [load, at] : subject.loads) {
    if (at.accepted.mean >= 0.95 * load)
      best = std::min(best, {at.latency.mean / baseline.loads.at(load).latency.mean, load});
  }
  return best.second;
}

// A paper seldom says at which load it compares latencies, so two are shown.
Table claims_table(const Study& study, const std::vector<Panel>& panels) {
  Table table{{{"case", "seeds", "stated throughput", "throughput", "saturation", "stated latency",
                "latency, both steady", "latency, largest cut"}}};
  for (const Panel& panel : panels) {
    const Curve* baseline = panel.find(study.baseline);
    const Curve* subject = panel.find(study.subject);
    if (baseline == nullptr || subject == nullptr) continue;
    const auto latency_at = [&](double load) {
      return load == 0 ? "-" : fmt::format("{} at {}", change(latency_gain(*subject, *baseline, load)), load);
    };
    for (const Claim& claim : study.claims) {
      if (claim.traffic != panel.traffic) continue;
      table.rows.push_back({panel_name(panel), std::to_string(subject->seeds), printable(claim.throughput),
                            change(throughput_gain(*subject, *baseline)), change(saturation_gain(*subject, *baseline)),
                            printable(claim.latency),
                            latency_at(std::min(subject->last_steady_load(), baseline->last_steady_load())),
                            latency_at(load_of_largest_cut(*subject, *baseline))});
    }
  }
  return table;
}

std::string claims_heading(const Study& study) {
  return printable(fmt::format("{} against {}: stated and measured", study.subject, study.baseline));
}

std::vector<std::string> all_notes(const Study& study, const std::vector<Panel>& panels) {
  std::vector<std::string> notes;
  notes.reserve(study.notes.size());
  for (const std::string& note : study.notes) notes.push_back(printable(note));
  std::map<std::string, std::set<std::string>> labelled;
  for (const Panel& panel : panels) {
    for (const Curve& curve : panel.curves) {
      for (const Json& label : curve.first_result.value("labels", Json::array())) labelled[label].insert(curve.routing);
    }
  }
  for (const auto& [label, routings] : labelled)
    notes.push_back(printable(fmt::format("{}: {}.", fmt::join(routings, ", "), label)));
  return notes;
}

Chart chart_of(const Panel& panel, bool of_latency) {
  Chart chart{panel_name(panel), "offered load, share of a host's link",
              of_latency ? "mean latency while steady, cycles" : "accepted, share of a host's link"};
  for (const Curve& curve : panel.curves) {
    Chart::Series& series =
        chart.series.emplace_back(Chart::Series{curve.routing, {}, curve.is_searched ? curve.saturation.mean : 0});
    for (const auto& [load, at] : curve.loads) {
      const Estimate value = of_latency ? at.latency : at.accepted;
      if (at.steady || !of_latency)
        series.marks.push_back({load, value.mean, value.margin < value.mean ? value.margin : 0});
    }
  }
  return chart;
}

}  // namespace

std::string study_text(const Study& study, const std::vector<Panel>& panels) {
  std::string text = printable(study.title) + '\n';
  for (const std::string& note : all_notes(study, panels)) text += "  " + note + '\n';
  std::string part;
  for (const Panel& panel : panels) {
    if (std::exchange(part, panel.part) != panel.part) text += fmt::format("\n== {}\n", printable(part));
    text += fmt::format("\n{}\n{}", panel_name(panel), aligned_table(panel_table(study, panel)));
  }
  if (const Table claims = claims_table(study, panels); claims.rows.size() > 1)
    text += fmt::format("\n{}\n{}", claims_heading(study), aligned_table(claims));
  return text;
}

std::string study_json(const Study& study, const std::vector<Panel>& panels, const Json& rows) {
  Json curves = Json::array();
  for (const Panel& panel : panels) {
    for (const Curve& curve : panel.curves) {
      if (curve.loads.empty()) continue;
      curves.push_back({{"part", panel.part},
                        {"fabric", panel.fabric},
                        {"variant", panel.variant},
                        {"traffic", panel.traffic},
                        {"routing", curve.routing},
                        {"seeds", curve.seeds},
                        {"throughput", curve.throughput.mean},
                        {"throughput_ci95", curve.throughput.margin},
                        {"saturation", curve.saturation.mean},
                        {"saturation_ci95", curve.saturation.margin},
                        {"ceiling", curve.ceiling ? Json(*curve.ceiling) : Json()},
                        {"saturation_searched", curve.is_searched},
                        {"at_highest_load", curve.at_highest_load}});
      const Curve* baseline = panel.find(study.baseline);
      if (baseline == nullptr) continue;
      for (const auto& [name, gain] :
           {std::pair<std::string, std::optional<Estimate>>("throughput_gain", throughput_gain(curve, *baseline)),
            {"saturation_gain", saturation_gain(curve, *baseline)}}) {
        if (gain) curves.back().update({{name, gain->mean}, {name + "_ci95", gain->margin}});
      }
    }
  }
  return json_text({{"format_version", sweep_version},
                    {"title", study.title},
                    {"notes", all_notes(study, panels)},
                    {"curves", curves},
                    {"points", rows}});
}

std::string study_html(const Study& study, const std::vector<Panel>& panels) {
  std::string body = html_element("h1", study.title);
  for (const std::string& note : all_notes(study, panels)) body += html_element("p", note, "note");
  body += html_element("p",
                       "Error bars and +- are 95% confidence intervals, across the seeds if there are several. A notch "
                       "on the axis marks a saturation load.",
                       "note");
  if (const Table claims = claims_table(study, panels); claims.rows.size() > 1)
    body += html_element("h2", claims_heading(study)) + html_table(claims);
  std::string part;
  for (const Panel& panel : panels) {
    if (std::exchange(part, panel.part) != panel.part) body += html_element("h2", part);
    body += html_element("h3", panel_name(panel)) + charts_svg({chart_of(panel, false)}, 1) +
            charts_svg({chart_of(panel, true)}, 1) + html_table(panel_table(study, panel));
  }
  return html_page(study.title, body);
}

std::string study_svg(const std::vector<Panel>& panels) {
  std::vector<Chart> charts;
  charts.reserve(panels.size());
  for (const Panel& panel : panels) charts.push_back(chart_of(panel, false));
  return charts_svg(charts, panels.size() % 3 == 0 ? 3 : 2);
}

}  // namespace weft
