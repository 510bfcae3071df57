#include <fmt/format.h>

#include "report/details.hpp"
#include "routing/carry_over.hpp"

namespace weft {
namespace {

std::string update_headline(const Cutover& cutover) {
  const UpdateVerdict& verdict = cutover.update.verdict;
  if (!verdict.proven()) return "CANNOT JUDGE: " + join(cutover.knowledge.texts(Certainty::unknown), "; ");
  return fmt::format("{}{}: {}", verdict.hitless() ? "HITLESS" : "NOT HITLESS",
                     cutover.knowledge.overall() == Certainty::known ? "" : " ON AN ASSUMPTION",
                     update_summary(verdict, cutover.knowledge, cutover.cost));
}

Section stages_section(const Cutover& cutover) {
  Section table{"",
                {"stage", "entries changed", "switches", "SL changes", "lanes change", "pairs waiting", "max_load",
                 "multicast", "unchecked"},
                Section::Form::table,
                "steps"};
  for (const StepVerdict& step : cutover.update.verdict.steps()) {
    const std::size_t i = table.rows.size();
    const Change& change = cutover.changes[i];
    const std::vector<std::string> unchecked = unchecked_traffic(step.covers);
    const char* multicast = cutover.cost.stages[i].cuts_multicast            ? "cut"
                            : cutover.update.stages[i].routing().has_trees() ? "whole"
                                                                             : "unknown";
    table
        .add({fmt::format("stage-{}", i + 1), grouped(change.entries_changed), grouped(change.switches_changed),
              grouped(change.sl_changes), std::string(yes_no(change.lanes_changed)), grouped(step.waiting_pairs),
              grouped(cutover.cost.stages[i].max_load), multicast, unchecked.empty() ? "nothing" : join(unchecked)})
        .mood = !step.loop.empty()                                                ? Mood::bad
                : step.waiting_pairs > 0 || cutover.cost.stages[i].cuts_multicast ? Mood::warn
                                                                                  : Mood::plain;
  }
  return table;
}

Json update_json(const Cutover& cutover) {
  const Fabric& fabric = cutover.after.fabric;
  const UpdateVerdict& verdict = cutover.update.verdict;
  Json json = counts_json(fabric);
  json.update({{"stages", verdict.steps().size()},
               {"proven", verdict.proven()},
               {"hitless", verdict.hitless()},
               {"dropped_pairs", verdict.dropped_pairs()},
               {"old_loop_ends", verdict.old_loop_ends() == 0 ? Json() : Json(verdict.old_loop_ends())},
               {"old", verdict_json(cutover.before.checked.verdict, cutover.before.loads)},
               {"new", verdict_json(cutover.after.checked.verdict, cutover.after.loads)},
               {"cost", cost_json(cutover.cost)},
               {"steps", Json::array()},
               {"dropped", Json::array()}});
  json.update(standing_json(cutover.standing(), cutover.knowledge));
  json.update(change_json(cutover.change));
  for (std::size_t i = 0; i < verdict.steps().size(); ++i) {
    const StepVerdict& step = verdict.steps()[i];
    Json row = change_json(cutover.changes[i]);
    row.update({{"stage", i + 1},
                {"waiting_pairs", step.waiting_pairs},
                {"max_load", cutover.cost.stages[i].max_load},
                {"multicast_cut", cutover.cost.stages[i].cuts_multicast},
                {"management_cut", cutover.cost.stages[i].cuts_management},
                {"unchecked", unchecked_traffic(step.covers)},
                {"old_loop", cycle_json(fabric, step.loop)}});
    json["steps"].push_back(std::move(row));
  }
  for (const auto& [destination, sources] : verdict.dropped())
    json["dropped"].push_back(pairs_json(fabric, destination, sources));
  return json;
}

std::string update_picture(const Cutover& cutover) {
  const Fabric& fabric = cutover.after.fabric;
  const ForwardingTables old = carry_over(cutover.before.fabric, cutover.before.checked.routing, fabric).routing.tables;
  std::vector<Overlay> overlays{{"routes of the old routing", load_under(fabric, old, {}), &old}};
  for (const Proven<Stage>& stage : cutover.update.stages) {
    // A step's loop is the old routing's, and is there until that step is taken.
    add_cycle(fabric, cutover.update.verdict.steps()[overlays.size() - 1].loop, "The old routing's credit loop",
              overlays.back());
    const ForwardingTables& tables = stage.routing().tables;
    overlays.push_back({fmt::format("routes at stage {}", overlays.size()), load_under(fabric, tables, {}), &tables});
  }
  return picture_html(fabric, recognise(fabric), overlays);
}

}  // namespace

Document document_of(const Cutover& cutover) {
  const Fabric& fabric = cutover.after.fabric;
  const UpdateVerdict& verdict = cutover.update.verdict;
  const bool is_good =
      cutover.standing() == Standing::proven && verdict.hitless() &&
      cutover.cost.count(&PlanCost::OfStage::cuts_management) == 0 &&
      mood_of(cutover.after.checked.verdict) == Mood::good && verdict.old_loop_ends() == 0 &&
      cutover.cost.count(&PlanCost::OfStage::cuts_multicast) == 0 &&
      std::ranges::all_of(verdict.steps(), [](const StepVerdict& step) { return step.covers == every_use; });
  Document document{update_headline(cutover),
                    !verdict.proven() ? Mood::bad
                    : is_good         ? Mood::good
                                      : Mood::warn,
                    verdict.hitless(), fabric.warnings};
  std::ranges::copy(warnings_of(cutover.change), std::back_inserter(document.warnings));
  note_pieces(document, fabric);
  document.facts = {{"fabric", fabric_counts(fabric)},
                    {"old", headline(cutover.before.checked.verdict)},
                    {"new", headline(cutover.after.checked.verdict)},
                    {"change", change_counts(cutover.change)}};
  document.add(stages_section(cutover));
  Section dropped{"Pairs that are dropped on the way", {"pairs"}, Section::Form::list, "dropped", 20};
  for (const auto& [destination, sources] : verdict.dropped()) {
    dropped.add({fmt::format("to {} from {}{}", describe(fabric, destination), describe(fabric, sources.front()),
                             sources.size() == 1 ? "" : " and " + counted(sources.size() - 1, "other"))});
  }
  document.add(std::move(dropped));
  return with_details(
      std::move(document), [&] { return update_json(cutover); }, [&] { return update_picture(cutover); });
}

}  // namespace weft
