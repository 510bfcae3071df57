#include "sweep/study_report.hpp"

#include <fmt/format.h>

#include <set>

#include "report/html/chart.hpp"
#include "report/html/html.hpp"
#include "sweep/record.hpp"

namespace weft {
namespace {

std::string panel_name(const Panel& panel) {
  return printable(
      fmt::format("{}, {}{}", panel.fabric, panel.traffic, panel.variant.empty() ? "" : ", " + panel.variant));
}

std::string change(double value, double base) {
  return base > 0 ? fmt::format("{:+.1f}%", 100 * (value / base - 1)) : "-";
}

std::string with_margin(Estimate value, std::size_t seeds) {
  return fmt::format("{:.3f}{}", value.mean, seeds > 1 ? fmt::format(" +-{:.3f}", value.margin) : "");
}

Table panel_table(const Study& study, const Panel& panel) {
  const Curve* baseline = panel.find(study.baseline);
  Table table{{{"routing", "VLs", "SLs", "routers", "first latency", "saturation", "throughput", "at top load"}}};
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
                          with_margin(curve.saturation, curve.seeds), with_margin(curve.throughput, curve.seeds),
                          fmt::format("{:.3f}", curve.at_highest_load)});
    if (baseline != nullptr) table.rows.back().push_back(change(curve.throughput.mean, baseline->throughput.mean));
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
    if (baseline == nullptr || subject == nullptr || panel.part != panels.front().part) continue;
    const auto latency_at = [&](double load) {
      return load == 0 ? "-"
                       : fmt::format(
                             "{} at {}",
                             change(subject->loads.at(load).latency.mean, baseline->loads.at(load).latency.mean), load);
    };
    for (const Claim& claim : study.claims) {
      if (claim.traffic != panel.traffic) continue;
      table.rows.push_back({panel_name(panel), std::to_string(subject->seeds), printable(claim.throughput),
                            change(subject->throughput.mean, baseline->throughput.mean),
                            change(subject->saturation.mean, baseline->saturation.mean), printable(claim.latency),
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
  Chart chart{panel_name(panel), "offered load", of_latency ? "mean latency while steady, in cycles" : "accepted load"};
  for (const Curve& curve : panel.curves) {
    Chart::Series& series = chart.series.emplace_back(Chart::Series{curve.routing, {}});
    for (const auto& [load, at] : curve.loads) {
      const Estimate value = of_latency ? at.latency : at.accepted;
      if (at.steady || !of_latency) series.marks.push_back({load, value.mean, value.margin});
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
                        {"saturation_ci95", curve.saturation.margin}});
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
  body += html_element("p", "Error bars and +- are 95% confidence intervals, across the seeds if there are several.",
                       "note");
  if (const Table claims = claims_table(study, panels); claims.rows.size() > 1)
    body += html_element("h2", claims_heading(study)) + html_table(claims);
  std::string part;
  for (const Panel& panel : panels) {
    if (std::exchange(part, panel.part) != panel.part) body += html_element("h2", part);
    body += html_element("h3", panel_name(panel)) + charts_svg({chart_of(panel, false), chart_of(panel, true)}, 2) +
            html_table(panel_table(study, panel));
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
