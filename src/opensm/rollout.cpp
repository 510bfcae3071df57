#include "opensm/rollout.hpp"

#include <fmt/core.h>

#include "formats/folder/plan_folder.hpp"
#include "opensm/log.hpp"
#include "opensm/subnet.hpp"
#include "opensm/switch_tables.hpp"
#include "opensm/takeover.hpp"
#include "pipelines/cutover.hpp"
#include "report/text/phrases.hpp"
#include "report/update_report.hpp"

namespace weft::opensm {
namespace {

std::string stage_folder(const std::string& state) { return state + "/stage"; }

bool is_same_goal(const Goal& last, const Goal& next) {
  const Routing& old = last.checked.routing;
  const Routing& routing = next.checked.routing;
  if (old.tables != routing.tables || old.sls != routing.sls || old.backbone != routing.backbone) return false;
  const CarriedOver carried = carry_over(last.fabric, old, next.fabric);
  return carried.same_fabric() && !change_between(next.fabric, carried, routing).lanes_changed;
}

}  // namespace

void Rollout::take_over(const PluginOptions& options) {
  bool was_under_way = !ahead_.empty();
  if (installed_) last_known_ = {installed_->fabric(), installed_->routing()};
  installed_.reset();
  ahead_.clear();
  const auto load_state = [&] {
    SavedRouting saved = load_routing_folder(options.state, false);
    goal_ = Goal{saved.fabric, {saved.routing, {}}};
    last_known_ = std::move(saved);
    was_under_way = is_routing_folder(stage_folder(options.state));
    if (was_under_way) last_known_ = load_routing_folder(stage_folder(options.state));
  };
  if (goal_is_saved_ && !options.state.empty() && is_routing_folder(options.state) && !guarded(osm_, load_state))
    log_error(osm_, "the saved state cannot be read, so SLs MAY CHANGE for open connections");
  const auto is_held = [&](const SavedRouting& saved) {
    return !saved.routing.tables.empty() &&
           compare_with_switches(osm_.subn, saved.fabric, saved.routing.tables).entries_changed == 0;
  };
  if (last_known_ && !was_under_way && is_held(*last_known_)) {
    installed_.emplace(std::move(last_known_->fabric), std::move(last_known_->routing));
    last_known_.reset();
    stages_ = 1;
  } else if (!options.adopt.empty() && guarded(osm_, [&] { adopted_ = load_routing(options.adopt); }) && adopted_ &&
             (!goal_ || is_held(*adopted_))) {
    // Open connections have its SLs.
    goal_ = Goal{adopted_->fabric, {adopted_->routing, {}}};
  } else if (!last_known_ || last_known_->routing.tables.empty()) {
    guarded(osm_, [&] { guess_lanes(); });
  }
}

void Rollout::guess_lanes() {
  Fabric fabric = read_subnet(osm_.subn);
  std::optional<ForwardingTables> tables = tables_in_switches(osm_.subn, fabric);
  std::optional<Routing> guess =
      tables ? with_lanes_of_own_engine(fabric, std::move(*tables), first_hop_lanes(osm_.subn, fabric),
                                        last_known_ ? &*last_known_ : nullptr)
             : std::nullopt;
  if (!guess) return;
  goal_ = Goal{fabric, {*guess, {}}};
  last_known_ = {std::move(fabric), std::move(*guess)};
}

std::string Rollout::follow(Update update, Knowledge knowledge) {
  for (std::size_t i = 0; i < update.stages.size(); ++i)
    ahead_.emplace_back(std::move(update.stages[i].routing), update.verdict.steps()[i].waiting_pairs);
  knowledge.add(update.verdict.knowledge());
  is_proven_ = update.verdict.old_loop_ends() == 0 && knowledge.overall() != Certainty::unknown &&
               knowledge.of(Part::lanes) == Certainty::known && knowledge.of(Part::connections) == Certainty::known;
  return update_summary(update.verdict, knowledge);
}

void Rollout::jump_to(const Goal& goal) {
  ahead_.emplace_back(goal.checked.routing, 0);
  is_proven_ = false;
}

std::string Rollout::plan_from_stage(Goal& goal, const Knowledge& knowledge) {
  const CarriedOver held = carry_over(installed()->fabric(), installed()->routing(), goal.fabric);
  const Variants variants = [&](unsigned variant) {
    RouteRequest request = *goal.repaired_by;
    request.options.variant = variant;
    CheckedRouting other = reroute(goal.fabric, request, goal_->fabric, goal_->checked.routing);
    other.routing.provenance.settings = goal.checked.routing.provenance.settings;
    return other;
  };
  Update update = plan_reroute(goal.fabric, held, goal.checked, goal.repaired_by ? variants : nullptr, goal.inactive);
  ahead_.clear();
  return change_counts(change_between(goal.fabric, held, goal.checked.routing)) + "; " +
         follow(std::move(update), knowledge);
}

std::string Rollout::plan_from_switches(const Goal& goal, Knowledge knowledge) {
  const Routing& routing = goal.checked.routing;
  std::optional<ForwardingTables> tables = tables_in_switches(osm_.subn, goal.fabric);
  if (tables == ForwardingTables(goal.fabric)) {
    jump_to(goal);
    is_proven_ = true;
    return "the switches hold no routing yet";
  }
  const Change change = compare_with_switches(osm_.subn, goal.fabric, routing.tables);
  const std::string counts = fmt::format(
      "{} of {} entries change, on {}. The switches hold tables that are not a finished routing of the plugin's state",
      grouped(change.entries_changed), grouped(change.entries), counted(change.switches_changed, "switch", "switches"));
  if (!goal_ && tables != routing.tables && !lanes_by_turn(goal.fabric, routing.lanes)) {
    log_warning(osm_, fmt::format("SLs CHANGE to those of {}, and the old ones are unknown. Open connections keep "
                                  "theirs, and can then deadlock the fabric: restart the jobs that use them",
                                  routing.engine));
    knowledge.assume(Part::connections, "no connection stays open on its old SL");
  }
  // With the goal's entries and no other lanes in sight, stages could only interrupt multicast.
  std::optional<Foothold> foothold =
      !tables || (*tables == routing.tables && !last_known_ && !adopted_)
          ? std::nullopt
          : find_foothold(goal, std::move(*tables), last_known_ ? &*last_known_ : nullptr,
                          adopted_ ? &*adopted_ : nullptr);
  if (!foothold) {
    jump_to(goal);
    return counts + ", so their SLs, lanes and multicast trees are unknown and the transition is unchecked";
  }
  Update update = plan_update(goal.fabric, foothold->routing, routing);
  ahead_.emplace_back(foothold->routing,
                      check(goal.fabric, foothold->routing, {.needs_loads = false}).reach.lost_pairs);
  return fmt::format("{}. The first stage takes over those tables, {}, and cuts multicast. The rest follows {}", counts,
                     foothold->basis, follow(std::move(update), knowledge));
}

std::string Rollout::aim_at(Goal goal, const Pause& pause) {
  const Knowledge& knowledge = pause.knowledge;
  const bool is_same = installed_ && goal_ && is_same_goal(*goal_, goal);
  std::string summary;
  if (is_same) {
    summary = upcoming() != nullptr ? "none, and the update under way goes on"
                                    : change_summary(goal.checked.change.value_or(Change{}), goal.checked.verdict);
    is_proven_ = is_proven_ || (upcoming() == nullptr && knowledge.overall() != Certainty::unknown);
  } else {
    summary = installed_ ? plan_from_stage(goal, knowledge) : plan_from_switches(goal, knowledge);
    stages_ = ahead_.size();
  }
  goal_is_saved_ = goal_is_saved_ && is_same && goal_->checked.routing.engine == goal.checked.routing.engine &&
                   goal_->checked.routing.provenance.settings == goal.checked.routing.provenance.settings &&
                   goal_->checked.routing.provenance.drained == goal.checked.routing.provenance.drained;
  goal_ = std::move(goal);
  last_known_.reset();
  adopted_.reset();
  return summary;
}

bool Rollout::next_stage() {
  if (ahead_.empty()) return false;
  installed_.emplace(goal()->fabric, std::move(ahead_.front().first));
  waiting_pairs_ = ahead_.front().second;
  ahead_.pop_front();
  return true;
}

void Rollout::save(const std::string& folder) {
  const bool saved = guarded(osm_, [&] {
    if (!goal_is_saved_) save_compact_folder(folder, goal()->fabric, goal()->checked.routing);
    if (ahead_.empty()) return remove_routing_folder(stage_folder(folder));
    save_compact_folder(stage_folder(folder), installed()->fabric(), installed()->routing());
  });
  goal_is_saved_ = saved;
  if (!saved) log_error(osm_, "the state is not saved, so routes and SLs may change when OpenSM restarts");
}

}  // namespace weft::opensm
