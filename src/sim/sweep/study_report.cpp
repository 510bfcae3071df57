#include "sim/sweep/summary.hpp"

#include <fmt/format.h>

#include <set>

#include <cmath>
#include "report/details.hpp"
#include "sim/core/simulate.hpp"
#include "sim/sweep/record.hpp"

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

Section panel_table(const Study& study, const Panel& panel) {
  const Curve* baseline = panel.find(study.baseline);
  Section table{
      panel_name(panel),
      {"routing", "VLs", "SLs", "routers", "first latency", "ceiling", "saturation", "throughput", "at top load"}};
  if (baseline != nullptr) table.columns.push_back("vs " + printable(study.baseline));
  for (const Curve& curve : panel.curves) {
    const Json& first = curve.first_result;
    if (first.contains("refusal")) {
      table.add({printable(curve.routing), "refused: " + printable(first.at("refusal").get<std::string>())});
      continue;
    }
    const bool has_packets = !first.at("routers_mean").is_null();
    table.add({printable(curve.routing) + (curve.deadlocked             ? " (DEADLOCKED)"
                                           : first.at("proven") == true ? ""
                                                                        : " (UNPROVEN)"),
               first.at("vls").dump(), first.at("sls").is_null() ? "-" : first.at("sls").dump(),
               has_packets ? fmt::format("{:.2f}", first.at("routers_mean").get<double>()) : "-",
               !has_packets ? "-" : fmt::format("{:.1f}", curve.loads.begin()->second.latency.mean),
               curve.ceiling ? fmt::format("{:.3f}", *curve.ceiling) : "-", saturation_text(curve),
               with_margin(curve.throughput), fmt::format("{:.3f}", curve.at_highest_load)});
    if (baseline != nullptr)
      table.rows.back().cells.push_back(&curve == baseline ? "" : change(throughput_gain(curve, *baseline)));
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
Section claims_table(const Study& study, const std::vector<Panel>& panels) {
  Section table{printable(fmt::format("{} against {}: stated and measured", study.subject, study.baseline)),
                {"case", "seeds", "stated throughput", "throughput", "saturation", "stated latency",
                 "latency, both steady", "latency, largest cut"}};
  for (const Panel& panel : panels) {
    const Curve* baseline = panel.find(study.baseline);
    const Curve* subject = panel.find(study.subject);
    if (baseline == nullptr || subject == nullptr) continue;
    const auto latency_at = [&](double load) {
      return load == 0 ? "-" : fmt::format("{} at {}", change(latency_gain(*subject, *baseline, load)), load);
    };
    for (const Claim& claim : study.claims) {
      if (claim.traffic != panel.traffic) continue;
      table.add({panel_name(panel), std::to_string(subject->seeds), printable(claim.throughput),
                 change(throughput_gain(*subject, *baseline)), change(saturation_gain(*subject, *baseline)),
                 printable(claim.latency),
                 latency_at(std::min(subject->last_steady_load(), baseline->last_steady_load())),
                 latency_at(load_of_largest_cut(*subject, *baseline))});
    }
  }
  return table;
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

// For each of the panel's curves, or null if its routing is refused.
Json curves_json(const Study& study, const Panel& panel) {
  Json curves = Json::array();
  for (const Curve& curve : panel.curves) {
    Json& json = curves.emplace_back();
    if (curve.loads.empty()) continue;
    json = {{"part", panel.part},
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
            {"at_highest_load", curve.at_highest_load}};
    const Curve* baseline = panel.find(study.baseline);
    if (baseline == nullptr) continue;
    for (const auto& [name, gain] :
         {std::pair<std::string, std::optional<Estimate>>("throughput_gain", throughput_gain(curve, *baseline)),
          {"saturation_gain", saturation_gain(curve, *baseline)}}) {
      if (gain) json.update({{name, gain->mean}, {name + "_ci95", gain->margin}});
    }
  }
  return curves;
}

Json study_json(const Study& study, const std::vector<Panel>& panels, const Json& rows) {
  Json curves = Json::array();
  for (const Panel& panel : panels) {
    for (Json& curve : curves_json(study, panel)) {
      if (!curve.is_null()) curves.push_back(std::move(curve));
    }
  }
  return {{"format_version", sweep_version},
          {"title", study.title},
          {"notes", all_notes(study, panels)},
          {"curves", curves},
          {"points", rows}};
}

}  // namespace

Document study_document(const Study& study, const std::vector<Panel>& panels, const Json& rows) {
  Document document{printable(study.title)};
  document.passes = std::ranges::none_of(rows, [](const Json& row) { return row.value("state", "") == "deadlocked"; });
  document.mood = document.passes ? Mood::plain : Mood::bad;
  if (!document.passes) document.headline += ". Some runs DEADLOCK";
  for (const std::string& note : all_notes(study, panels)) document.facts.emplace_back("note", note);
  document.facts.emplace_back("margins",
                              "error bars and +- are 95% confidence intervals, across the seeds if there are several. "
                              "A notch on a chart's axis marks a saturation load");
  document.add(claims_table(study, panels));
  std::string part;
  for (const Panel& panel : panels) {
    if (std::exchange(part, panel.part) != panel.part) document.sections.push_back({"== " + printable(part)});
    document.sections.emplace_back(panel_table(study, panel)).records = [curves = curves_json(study, panel)] {
      return json_text(curves);
    };
    document.sections.back().charts = charts_svg({chart_of(panel, false)}, 1) + charts_svg({chart_of(panel, true)}, 1);
  }
  return with_details(std::move(document), [json = study_json(study, panels, rows)] { return json; });
}

std::string study_svg(const std::vector<Panel>& panels) {
  std::vector<Chart> charts;
  charts.reserve(panels.size());
  for (const Panel& panel : panels) charts.push_back(chart_of(panel, false));
  return charts_svg(charts, panels.size() % 3 == 0 ? 3 : 2);
}

}  // namespace weft
