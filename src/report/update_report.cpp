#include "report/update_report.hpp"

#include <fmt/format.h>

#include "report/json/json_parts.hpp"
#include "report/text/phrases.hpp"
#include "report/text/text_layout.hpp"
#include "support/text.hpp"

namespace weft {
namespace {

std::vector<std::string> unchecked_traffic(Uses covers) {
  std::vector<std::string> kinds;
  for (const auto& [covered, name] : {std::pair(covers.switches, "switches"),
                                      {covers.replies, "replies"},
                                      {covers.sl0, "sl0"},
                                      {covers.multicast, "multicast"}}) {
    if (!covered) kinds.emplace_back(name);
  }
  return kinds;
}

// Whether some endpoint's packets do not reach all others.
bool cuts_multicast(const Cutover& cutover, std::size_t stage) {
  const Backbone& tree = cutover.update.stages[stage].routing.backbone;
  return std::count(tree.begin(), tree.end(), no_id<ChannelId>) > cutover.fabric.piece_count;
}

}  // namespace

std::string update_summary(const UpdateVerdict& verdict, const Knowledge& knowledge) {
  if (!verdict.proven()) return "the transition is unchecked";
  Uses always = every_use;
  for (const StepVerdict& step : verdict.steps()) {
    always = {always.switches && step.covers.switches, always.replies && step.covers.replies,
              always.sl0 && step.covers.sl0, always.multicast && step.covers.multicast};
  }
  const std::size_t loop_ends = verdict.old_loop_ends();
  return fmt::format(
      "in {}; {}; {}{}{}", counted(verdict.steps().size(), "stage"),
      loop_ends != 0 ? fmt::format("the old routing has a CREDIT LOOP until stage {}, and no step adds one", loop_ends)
      : knowledge.of(Part::connections) != Certainty::known
          ? "SLs CHANGE, and connections that stay open on their old SL CAN LOOP"
      : knowledge.overall() == Certainty::unknown
          ? "the transition is NOT PROVEN, since " + join(knowledge.texts(Certainty::unknown), "; ")
          : "no mix of old and new entries can loop",
      verdict.hitless() ? "no working pair is dropped"
                        : counted(verdict.dropped_pairs(), "host pair waits", "host pairs wait") + " for a later stage",
      always == every_use ? "" : "; unchecked in some step: " + join(unchecked_traffic(always)), assuming(knowledge));
}

std::string update_headline(const Cutover& cutover) {
  const UpdateVerdict& verdict = cutover.update.verdict;
  if (!verdict.proven()) return "CANNOT JUDGE: " + join(cutover.knowledge.texts(Certainty::unknown), "; ");
  return fmt::format("{}{}: {}", verdict.hitless() ? "HITLESS" : "NOT HITLESS",
                     cutover.knowledge.overall() == Certainty::known ? "" : " ON AN ASSUMPTION",
                     update_summary(verdict, cutover.knowledge));
}

Facts update_facts(const Cutover& cutover) {
  return {{"fabric", fabric_counts(cutover.fabric)},
          {"old", headline(cutover.of_old)},
          {"new", headline(cutover.of_new)},
          {"change", change_counts(cutover.change)}};
}

std::string update_text(const Cutover& cutover) {
  const UpdateVerdict& verdict = cutover.update.verdict;
  Table table{{{"stage", "entries changed", "switches", "SL changes", "lanes change", "pairs waiting", "multicast",
                "unchecked"}}};
  for (std::size_t i = 0; i < verdict.steps().size(); ++i) {
    const Change& change = cutover.changes[i];
    const std::vector<std::string> unchecked = unchecked_traffic(verdict.steps()[i].covers);
    table.rows.push_back({fmt::format("stage-{}", i + 1), grouped(change.entries_changed),
                          grouped(change.switches_changed), grouped(change.sl_changes),
                          std::string(yes_no(change.lanes_changed)), grouped(verdict.steps()[i].waiting_pairs),
                          cuts_multicast(cutover, i)                     ? "cut"
                          : cutover.update.stages[i].routing.has_trees() ? "whole"
                                                                         : "unknown",
                          unchecked.empty() ? "nothing" : join(unchecked)});
  }
  std::vector<std::string> waiting;
  for (const auto& [destination, sources] : verdict.dropped()) {
    waiting.push_back(fmt::format("to {} from {}{}", describe(cutover.fabric, destination),
                                  describe(cutover.fabric, sources.front()),
                                  sources.size() == 1 ? "" : " and " + counted(sources.size() - 1, "other")));
  }
  return fmt::format("{}\n\n{}\n{}{}", update_headline(cutover), aligned_facts(update_facts(cutover)),
                     verdict.proven() ? aligned_table(table) : "",
                     listed_lines("Pairs that are dropped on the way", waiting, 20));
}

std::string update_json(const Cutover& cutover) {
  const Fabric& fabric = cutover.fabric;
  const UpdateVerdict& verdict = cutover.update.verdict;
  Json json = counts_json(fabric);
  json.update({{"stages", verdict.steps().size()},
               {"proven", verdict.proven()},
               {"hitless", verdict.hitless()},
               {"dropped_pairs", verdict.dropped_pairs()},
               {"old_loop_ends", verdict.old_loop_ends() == 0 ? Json() : Json(verdict.old_loop_ends())},
               {"old", verdict_json(cutover.of_old)},
               {"new", verdict_json(cutover.of_new)},
               {"steps", Json::array()},
               {"dropped", Json::array()}});
  json.update(standing_json(cutover.standing(), cutover.knowledge));
  json.update(change_json(cutover.change));
  for (std::size_t i = 0; i < verdict.steps().size(); ++i) {
    const StepVerdict& step = verdict.steps()[i];
    Json row = change_json(cutover.changes[i]);
    row.update({{"stage", i + 1},
                {"waiting_pairs", step.waiting_pairs},
                {"multicast_cut", cuts_multicast(cutover, i)},
                {"unchecked", unchecked_traffic(step.covers)},
                {"old_loop", cycle_json(fabric, step.loop)}});
    json["steps"].push_back(std::move(row));
  }
  for (const auto& [destination, sources] : verdict.dropped())
    json["dropped"].push_back(pairs_json(fabric, destination, sources));
  return json_text(json);
}

}  // namespace weft
