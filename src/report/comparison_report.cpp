
#include <fmt/core.h>

#include "report/details.hpp"

namespace weft {
namespace {

// The lowest max_load among those proven safe on no assumption; null if there is none.
const Contender* best_contender(const Comparison& comparison) {
  const Contender* best = nullptr;
  for (const Contender& each : comparison.contenders) {
    const std::optional<Verdict>& own = each.verdict;
    if (!own || !own->fit_to_install() || own->standing() != Standing::proven) continue;
    if (best == nullptr || each.loads.max_load < best->loads.max_load) best = &each;
  }
  return best;
}

std::string full_name(const Contender& contender) {
  return contender.name == contender.engine ? contender.name : fmt::format("{} ({})", contender.name, contender.engine);
}

Section comparison_table(const Comparison& comparison) {
  Section table{
      "",
      {"engine", "VLs", "SLs", "LIDs", "lost", "deadlock_free", "reply_safe", "sl0_safe", "mixed_sl", "all_lids",
       "multicast", "stretch", "max_load", "/bound", "bandwidth", "ring", "shift", "butterfly", "seconds"},
      Section::Form::table,
      "rows"};
  for (const Contender& each : comparison.contenders) {
    if (!each.verdict) {
      table.add({each.name, "refused: " + each.refusal});
      continue;
    }
    const Verdict& verdict = *each.verdict;
    const Loads& loads = each.loads;
    const auto word = [&](bool value) {
      return std::string(value && verdict.standing() == Standing::assumed ? "assumed" : yes_no(value));
    };
    const auto speed = [&](std::size_t kind) {
      return each.jobs ? fmt::format("{:.2f}", each.jobs->speed.at(kind)) : "-";
    };
    table.add({full_name(each), grouped(verdict.vls), grouped(verdict.sls), grouped(comparison.fabric.owner.size()),
               grouped(verdict.reach.lost_pairs), word(verdict.deadlock_free()), word(verdict.reply_safe()),
               word(verdict.sl0_safe()), word(verdict.mixed_sl_safe()), word(verdict.deadlock_free_all_lids()),
               std::string(to_string(verdict.multicast)), fmt::format("{:.3f}", loads.stretch), grouped(loads.max_load),
               loads.load_bound == 0
                   ? "-"
                   : fmt::format("{:.2f}", static_cast<double>(loads.max_load) / static_cast<double>(loads.load_bound)),
               fmt::format("{:.3f}", each.permutation_bandwidth), speed(0), speed(1), speed(2),
               each.seconds ? fmt::format("{:.3f}", *each.seconds) : "-"});
    table.rows.back().mood = &each == best_contender(comparison) ? Mood::good
                             : mood_of(verdict) == Mood::good    ? Mood::plain
                                                                 : mood_of(verdict);
    if (!each.job) continue;
    if (table.columns.back() == "seconds")
      table.columns.insert(table.columns.end(), {"job mean", "job slowest", "shared links"});
    table.rows.back().cells.insert(table.rows.back().cells.end(),
                                   {fmt::format("{:.3f}", each.job->mean_bandwidth),
                                    fmt::format("{:.3f}", each.job->slowest_flow), grouped(each.job->shared.size())});
  }
  return table;
}

Json comparison_json(const Comparison& comparison) {
  Json json = counts_json(comparison.fabric);
  json["rows"] = Json::array();
  for (const Contender& each : comparison.contenders) {
    Json row{{"name", each.name},
             {"engine", each.verdict ? each.engine : each.name},
             {"refusal", each.verdict ? Json() : Json(each.refusal)}};
    if (each.verdict) {
      row.update(verdict_json(*each.verdict, each.loads));
      row["best"] = &each == best_contender(comparison);
      row["lids"] = comparison.fabric.owner.size();
      row["permutation_bandwidth"] = each.permutation_bandwidth;
      row["jobs"] = job_speeds_json(each.jobs);
      if (each.job) row["job"] = job_json(*each.job);
      row["seconds"] = each.seconds ? Json(*each.seconds) : Json();
    }
    json["rows"].push_back(std::move(row));
  }
  return json;
}

std::string comparison_picture(const Comparison& comparison, const Shape& shape) {
  const Contender* best = best_contender(comparison);
  std::vector<Overlay> overlays;
  for (const Contender& each : comparison.contenders) {
    if (!each.verdict) continue;
    overlays
        .insert(&each == best ? overlays.begin() : overlays.end(),
                overlay_of(comparison.fabric, *each.verdict, each.loads, nullptr))
        ->measure = "routes of " + full_name(each);
  }
  return picture_html(comparison.fabric, shape, overlays);
}

}  // namespace

Document document_of(const Comparison& comparison, const std::string& shape_file) {
  const Fabric& fabric = comparison.fabric;
  Document document{"None of these routings is safe for all traffic",
                    Mood::bad,
                    true,
                    fabric.warnings,
                    {{"fabric", fabric_counts(fabric)}}};
  if (const Contender* best = best_contender(comparison)) {
    document.headline = fmt::format("{} is the best balanced of the safe routings, with max_load {}", full_name(*best),
                                    grouped(best->loads.max_load));
    document.mood = mood_of(*best->verdict);
  }
  note_pieces(document, fabric);
  document.add(comparison_table(comparison));
  const auto with_jobs =
      std::ranges::find_if(comparison.contenders, [](const Contender& each) { return each.jobs.has_value(); });
  if (with_jobs != comparison.contenders.end()) {
    const auto [ring, shift, butterfly] = with_jobs->jobs->limit;
    document.sections.push_back(
        {fmt::format("The cables allow at most: ring {:.2f}, shift {:.2f}, butterfly {:.2f}", ring, shift, butterfly)});
  }
  return with_details(
      std::move(document), [&] { return comparison_json(comparison); },
      [&, shape_file] { return comparison_picture(comparison, shape_of(fabric, shape_file)); });
}

}  // namespace weft
