#include "report/comparison_report.hpp"

#include <fmt/core.h>

#include "report/json/json_parts.hpp"
#include "report/text/phrases.hpp"

namespace weft {

const Contender* best_contender(const Comparison& comparison) {
  const Contender* best = nullptr;
  for (const Contender& each : comparison.contenders) {
    const std::optional<Verdict>& own = each.verdict;
    if (!own || !own->fit_to_install() || own->standing() != Standing::proven) continue;
    if (best == nullptr || own->loads.max_load < best->verdict->loads.max_load) best = &each;
  }
  return best;
}

Table comparison_table(const Comparison& comparison) {
  Table table{
      {{"engine", "VLs", "SLs", "LIDs", "lost", "deadlock_free", "reply_safe", "sl0_safe", "mixed_sl", "all_lids",
        "multicast", "stretch", "max_load", "/bound", "bandwidth", "ring", "shift", "butterfly", "seconds"}}};
  for (const Contender& each : comparison.contenders) {
    if (!each.verdict) {
      table.rows.push_back({each.name, "refused: " + each.refusal});
      continue;
    }
    const Verdict& verdict = *each.verdict;
    const Loads& loads = verdict.loads;
    const auto word = [&](bool value) {
      return std::string(value && verdict.standing() == Standing::assumed ? "assumed" : yes_no(value));
    };
    const auto speed = [&](std::size_t kind) {
      return each.jobs ? fmt::format("{:.2f}", each.jobs->speed.at(kind)) : "-";
    };
    table.rows.push_back(
        {each.name == each.engine ? each.name : fmt::format("{} ({})", each.name, each.engine), grouped(verdict.vls),
         grouped(verdict.sls), grouped(comparison.fabric.owner.size()), grouped(verdict.reach.lost_pairs),
         word(verdict.deadlock_free()), word(verdict.reply_safe()), word(verdict.sl0_safe()),
         word(verdict.mixed_sl_safe()), word(verdict.deadlock_free_all_lids()),
         std::string(to_string(verdict.multicast)), fmt::format("{:.3f}", loads.stretch), grouped(loads.max_load),
         loads.load_bound == 0
             ? "-"
             : fmt::format("{:.2f}", static_cast<double>(loads.max_load) / static_cast<double>(loads.load_bound)),
         fmt::format("{:.3f}", each.permutation_bandwidth), speed(0), speed(1), speed(2),
         each.seconds ? fmt::format("{:.3f}", *each.seconds) : "-"});
    if (!each.job) continue;
    if (table.rows.front().back() == "seconds")
      table.rows.front().insert(table.rows.front().end(), {"job mean", "job slowest", "shared links"});
    table.rows.back().insert(table.rows.back().end(),
                             {fmt::format("{:.3f}", each.job->mean_bandwidth),
                              fmt::format("{:.3f}", each.job->slowest_flow), grouped(each.job->shared.size())});
  }
  return table;
}

std::string comparison_text(const Comparison& comparison) {
  std::string text =
      fmt::format("{}\n\n{}", fabric_counts(comparison.fabric), aligned_table(comparison_table(comparison)));
  for (const Contender& each : comparison.contenders) {
    if (!each.jobs) continue;
    const auto [ring, shift, butterfly] = each.jobs->limit;
    return text + fmt::format("\nThe cables allow at most: ring {:.2f}, shift {:.2f}, butterfly {:.2f}\n", ring, shift,
                              butterfly);
  }
  return text;
}

std::string comparison_json(const Comparison& comparison) {
  Json json = counts_json(comparison.fabric);
  json["rows"] = Json::array();
  for (const Contender& each : comparison.contenders) {
    Json row{{"name", each.name},
             {"engine", each.verdict ? each.engine : each.name},
             {"refusal", each.verdict ? Json() : Json(each.refusal)}};
    if (each.verdict) {
      row.update(verdict_json(*each.verdict));
      row["best"] = &each == best_contender(comparison);
      row["lids"] = comparison.fabric.owner.size();
      row["permutation_bandwidth"] = each.permutation_bandwidth;
      row["jobs"] = job_speeds_json(each.jobs);
      if (each.job) row["job"] = job_json(*each.job);
      row["seconds"] = each.seconds ? Json(*each.seconds) : Json();
    }
    json["rows"].push_back(std::move(row));
  }
  json["warnings"] = comparison.fabric.warnings;
  return json_text(json);
}

}  // namespace weft
