#include "report/whatif_report.hpp"

#include <fmt/format.h>

#include <cmath>
#include "report/json/json_parts.hpp"
#include "report/text/phrases.hpp"

namespace weft {
namespace {

// Adding zero turns -0 into 0.
std::string percent_text(double share) { return fmt::format("{:.2f}%", std::round(1e4 * share) / 100 + 0.0); }

std::string failure_text(const Fabric& fabric, const Failure& failure) {
  std::vector<std::string> parts;
  for (const auto& [at, port] : failure) {
    parts.push_back(port == 0
                        ? describe(fabric, at)
                        : fmt::format("{} port {} to \"{}\"", describe(fabric, at), port_text(fabric.node(at), port),
                                      fabric.nodes[far_plug(fabric, at, port).node].name));
  }
  return join(parts, " + ");
}

}  // namespace

Facts whatif_facts(const WhatIf& whatif) {
  const auto count = [&](auto holds) {
    return grouped(
        static_cast<std::uint64_t>(std::count_if(whatif.worst_first.begin(), whatif.worst_first.end(), holds)));
  };
  return {{"fabric", fabric_counts(whatif.fabric)},
          {"source", headline(whatif.of_source)},
          {"engine",
           fmt::format("{}, max_load {}", engine_summary(whatif.whole), grouped(whatif.whole.verdict.loads.max_load))},
          {"failures",
           fmt::format("{} tried; {} cut hosts off, and {} leave no safe routing", grouped(whatif.worst_first.size()),
                       count([](const Consequence& each) { return each.hosts_cut_off > 0; }),
                       count([](const Consequence& each) { return !each.passes; }))}};
}

Table whatif_table(const WhatIf& whatif, std::size_t most_rows) {
  Table table{{{"failure", "hosts cut off", "harm to the rest", "bandwidth lost", "max_load", "entries changed",
                "SL changes", "safe", "safe in one step"}}};
  for (const Consequence& each : std::span(whatif.worst_first).first(std::min(most_rows, whatif.worst_first.size()))) {
    std::vector<std::string>& row =
        table.rows.emplace_back(std::vector{failure_text(whatif.fabric, each.failure), grouped(each.hosts_cut_off)});
    if (!each.refusal.empty()) {
      row.push_back("refused: " + each.refusal);
      continue;
    }
    row.insert(row.end(),
               {percent_text(each.harm), percent_text(each.bandwidth_lost), grouped(each.max_load),
                fmt::format("{} ({:.2f}%)", grouped(each.change.entries_changed), 100 * each.change.share_changed()),
                grouped(each.change.sl_changes),
                std::string(each.passes && !each.knowledge.doubts().empty() ? "assumed" : yes_no(each.passes)),
                std::string(yes_no(each.transition_safe))});
  }
  return table;
}

std::string whatif_text(const WhatIf& whatif) {
  constexpr std::size_t most_rows = 25;
  const std::size_t count = whatif.worst_first.size();
  std::vector<std::string> cut_off;
  for (const Consequence& each : whatif.worst_first) {
    if (!each.cut_off.empty())
      cut_off.push_back(failure_text(whatif.fabric, each.failure) + ": " + host_names(whatif.fabric, each.cut_off, 8));
  }
  return fmt::format(
      "{}\n{}{}{}", aligned_facts(whatif_facts(whatif)), aligned_table(whatif_table(whatif, most_rows)),
      count <= most_rows ? "" : fmt::format("and {} milder ones, which --json lists\n", grouped(count - most_rows)),
      listed_lines("Hosts cut off", cut_off, most_rows));
}

std::string whatif_json(const WhatIf& whatif) {
  Json json = counts_json(whatif.fabric);
  json.update({{"engine", whatif.whole.routing.engine},
               {"max_load", whatif.whole.verdict.loads.max_load},
               {"warnings", whatif.fabric.warnings},
               {"failures", Json::array()}});
  json.update(standing_json(whatif.of_source.standing(), whatif.of_source.knowledge));
  json["source"] = verdict_json(whatif.of_source);
  for (const Consequence& each : whatif.worst_first) {
    Json row{{"failure", failure_text(whatif.fabric, each.failure)},
             {"hosts_cut_off", each.hosts_cut_off},
             {"cut_off", endpoints_json(whatif.fabric, each.cut_off)},
             {"bandwidth_lost", each.bandwidth_lost},
             {"harm", each.harm},
             {"max_load", each.max_load},
             {"passes", each.passes},
             {"assumptions", each.knowledge.texts(Certainty::assumed)},
             {"transition_safe", each.transition_safe},
             {"refusal", each.refusal.empty() ? Json() : Json(each.refusal)}};
    row.update(change_json(each.change));
    for (const auto& [at, port] : each.failure)
      row["parts"].push_back({{"switch", switch_json(whatif.fabric, at)}, {"port", port == 0 ? Json() : Json(port)}});
    json["failures"].push_back(std::move(row));
  }
  return json_text(json);
}

}  // namespace weft
