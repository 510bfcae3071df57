
#include <fmt/format.h>

#include <cmath>
#include "fabric/names.hpp"
#include "report/details.hpp"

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

Section failures_section(const WhatIf& whatif) {
  Section table{
      "",
      {"failure", "hosts cut off", "harm to the rest", "bandwidth lost", "max_load", "entries changed", "SL changes",
       "safe", "safe in one step", "stages", "time", "multicast cut", "highest load", "pairs dropped"},
      Section::Form::table,
      "failures",
      25};
  for (const Consequence& each : whatif.worst_first) {
    Row& row = table.add({failure_text(whatif.whole.fabric, each.failure), grouped(each.hosts_cut_off)});
    row.mood = !each.passes ? Mood::bad : each.hosts_cut_off > 0 || each.dropped_pairs > 0 ? Mood::warn : Mood::plain;
    for (const auto& [at, port] : each.failure) row.marks.push_back({whatif.whole.fabric.node(at).guid, 0, port});
    if (!each.refusal.empty()) {
      row.cells.push_back("refused: " + each.refusal);
      continue;
    }
    row.cells.insert(
        row.cells.end(),
        {percent_text(each.harm), percent_text(each.bandwidth_lost), grouped(each.max_load),
         fmt::format("{} ({:.2f}%)", grouped(each.change.entries_changed), 100 * each.change.share_changed()),
         grouped(each.change.sl_changes),
         std::string(each.passes && !each.knowledge.doubts().empty() ? "assumed" : yes_no(each.passes)),
         std::string(yes_no(each.transition_safe))});
    if (!each.cost) continue;
    row.cells.insert(row.cells.end(),
                     {grouped(each.cost->stages.size()), fmt::format("{:.1f} s", each.cost->seconds()),
                      fmt::format("{:.1f} s", each.cost->seconds_of(&PlanCost::OfStage::cuts_multicast)),
                      grouped(each.cost->max_load()), grouped(each.dropped_pairs)});
  }
  return table;
}

Json whatif_json(const WhatIf& whatif) {
  Json json = counts_json(whatif.whole.fabric);
  json.update({{"engine", whatif.whole.checked.routing.engine},
               {"max_load", whatif.whole.loads.max_load},
               {"failures", Json::array()}});
  json.update(standing_json(whatif.source_verdict.standing(), whatif.source_verdict.knowledge));
  json["source"] = verdict_json(whatif.source_verdict, whatif.source_loads);
  for (const Consequence& each : whatif.worst_first) {
    Json row{{"failure", failure_text(whatif.whole.fabric, each.failure)},
             {"hosts_cut_off", each.hosts_cut_off},
             {"cut_off", endpoints_json(whatif.whole.fabric, each.cut_off)},
             {"bandwidth_lost", each.bandwidth_lost},
             {"harm", each.harm},
             {"max_load", each.max_load},
             {"passes", each.passes},
             {"assumptions", each.knowledge.texts(Certainty::assumed)},
             {"transition_safe", each.transition_safe},
             {"cost", each.cost ? cost_json(*each.cost) : Json()},
             {"dropped_pairs", each.dropped_pairs},
             {"refusal", each.refusal.empty() ? Json() : Json(each.refusal)}};
    row.update(change_json(each.change));
    for (const auto& [at, port] : each.failure)
      row["parts"].push_back(
          {{"switch", switch_json(whatif.whole.fabric, at)}, {"port", port == 0 ? Json() : Json(port)}});
    json["failures"].push_back(std::move(row));
  }
  return json;
}

}  // namespace

Document document_of(const WhatIf& whatif) {
  const Assessment& whole = whatif.whole;
  Consequence most;
  std::size_t unsafe = 0;
  Section cut_off{"Hosts cut off", {"failure and hosts"}, Section::Form::list, "", 25};
  for (const Consequence& each : whatif.worst_first) {
    unsafe += each.passes ? 0 : 1;
    most.harm = std::max(most.harm, each.harm);
    most.bandwidth_lost = std::max(most.bandwidth_lost, each.bandwidth_lost);
    most.hosts_cut_off = std::max(most.hosts_cut_off, each.hosts_cut_off);
    if (!each.cut_off.empty())
      cut_off.add({failure_text(whole.fabric, each.failure) + ": " + host_names(whole.fabric, each.cut_off, 8)});
  }
  const Mood mood = unsafe > 0 ? Mood::bad : most.hosts_cut_off > 0 || most.harm > 0 ? Mood::warn : Mood::good;
  Document document{"Some failure leaves no safe routing",
                    std::max({mood, mood_of(whole.checked.verdict), mood_of(whatif.source_verdict)}), unsafe == 0,
                    whole.fabric.warnings};
  if (unsafe == 0)
    document.headline = fmt::format(
        "At worst a failure costs the remaining hosts {:.1f}% of their bandwidth. {}", 100 * most.harm,
        most.hosts_cut_off == 0 ? "None cuts a host off"
                                : fmt::format("The worst cuts off {}, and up to {:.1f}% of all bandwidth is lost",
                                              counted(most.hosts_cut_off, "host"), 100 * most.bandwidth_lost));
  note_pieces(document, whole.fabric);
  document.facts = {
      {"fabric", fabric_counts(whole.fabric)},
      {"source", headline(whatif.source_verdict)},
      {"engine", fmt::format("{}, max_load {}", engine_summary(whole.checked), grouped(whole.loads.max_load))},
      {"failures", fmt::format("{} tried; {} cut hosts off, and {} leave no safe routing",
                               grouped(whatif.worst_first.size()), grouped(cut_off.rows.size()), grouped(unsafe))}};
  document.add(failures_section(whatif));
  document.add(std::move(cut_off));
  return with_details(
      std::move(document), [&] { return whatif_json(whatif); },
      [&] {
        return picture_html(
            whole.fabric, shape_of(whole.fabric, whatif.site.request.shape_file),
            {overlay_of(whole.fabric, whole.checked.verdict, whole.loads, &whole.checked.routing.tables)});
      });
}

}  // namespace weft
