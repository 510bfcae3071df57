#include "control/rollout.hpp"

#include <fmt/format.h>

#include "change/change.hpp"
#include "report/phrases.hpp"

namespace weft::control {
namespace {

// In the state's settings, so that a restart finishes the work too.
constexpr const char* provisional = " provisional";

// Works out one goal from the subnet's cabling and all that the site has asked for.
class GoalFinder {
 public:
  GoalFinder(State& state, const Subnet& subnet, Log& log)
      : state_(state),
        subnet_(subnet),
        fabric_(subnet.fabric),
        log_(log),
        site_{.request = state.options.request,
              .needs_plan = state.rollout.sent.has_value(),
              .inactive = subnet.inactive,
              .cannot_wait = !state.rollout.is_off_plan} {
    site_.request.engine = state.engine;
    site_.request.traffic.lenient = true;
    limit_lanes();
  }

  Next rolled_back() const {
    const std::string folder = printable(state_.options.rollback);
    // OpenSM builds the multicast trees of a routing without a backbone.
    Routing routing = extended(subnet_.rollback->fabric, subnet_.rollback->routing, fabric_);
    routing.provenance = {true, subnet_.rollback->routing.provenance.knowledge};
    Verdict verdict = check(fabric_, routing);
    if (!verdict.passes())
      throw Refusal(fmt::format("{} cannot be extended to today's fabric: {}", folder, headline(verdict)));
    if (verdict.highest_vl > 0 && !lane_limit_.empty())
      throw Refusal(fmt::format("{} needs several lanes, and {}", folder, lane_limit_));
    CheckedRouting goal{std::move(routing), std::move(verdict)};
    return site_.needs_plan ? plan_to(*held(), fabric_, site_, std::move(goal)) : Next{std::move(goal)};
  }

  Next routed(bool are_blank) {
    add_drains();
    const RouteRequest& request = site_.request;
    const std::string settings = fmt::format(
        "engine={} vls={} sls={} seed={} tree={} shape={} {}", request.engine, request.options.vls, request.options.sls,
        request.options.seed, static_cast<int>(request.options.tree), request.shape_file, subnet_.stated);
    const std::string earlier = state_.goal ? state_.goal->checked.routing.provenance.settings : "";
    if (subnet_.rebalances) log_.info("rebalancing, as asked");
    site_.keep = earlier == settings && !subnet_.rebalances ? Keep::entries : Keep::only_sls;
    site_.request.options.is_in_a_hurry = [this, are_blank] { return was_hurried = !state_.goal && are_blank; };
    Next found = by_some_engine();
    if (earlier == settings || earlier == settings + provisional) spare_working_pairs(found);
    if (was_hurried) log_.info("bringing the subnet up on a quick routing; a better balanced one follows");
    found.goal.routing.provenance.settings = was_hurried ? settings + provisional : settings;
    if (const unsigned vls = request.options.vls; vls < state_.options.request.options.vls)
      log_.info(fmt::format("limited to {}: {}", vls == 1 ? "one lane" : counted(vls, "lane"), lane_limit_));
    return found;
  }

  CheckedRouting keeping(Routing held, const CheckedRouting& otherwise) const {
    held.backbone = {};
    CheckedRouting kept = reroute(fabric_, site_.request, fabric_, held);
    kept.routing.provenance.settings = otherwise.routing.provenance.settings;
    return kept.verdict.fit_to_install() ? kept : otherwise;
  }

  bool was_hurried = false;

 private:
  // OpenSM silently folds a VL that a port lacks onto another, so the budget must be cut beforehand.
  void limit_lanes() {
    EngineOptions& options = site_.request.options;
    const unsigned carried = lane_limit_.empty() ? vls_between_switches(fabric_, options.vls) : 1;
    if (lane_limit_.empty() && carried < options.vls)
      lane_limit_ = fmt::format("a link between switches runs only {} (see max_op_vls, and its ports' VLCap)",
                                counted(carried, "VL"));
    options.vls = carried;
    if (carried == 1) options.sls = 1;
  }

  void add_drains() {
    std::vector<std::string>& drain = site_.request.drain = state_.drain_list =
        subnet_.drain.value_or(state_.drain_list);
    if (state_.flapping.empty()) return;
    log_.warn(fmt::format("cables that flap stay out of use until they have been up for {} s: {}",
                          state_.options.steady, join(state_.flapping)));
    drain.insert(drain.end(), state_.flapping.begin(), state_.flapping.end());
  }

  // Neither better balance nor a drain is worth a working pair.
  void spare_working_pairs(Next& found) {
    if ((site_.keep == Keep::entries && site_.request.drain == state_.goal->drained) || is_hitless(found)) return;
    site_.keep = Keep::entries;
    site_.request.drain = state_.goal->drained;
    Next gentler = fit_next();
    if (!is_hitless(gentler)) return;
    log_.error("NOT rebalancing or changing what is drained, since no way was found that drops no working pair");
    found = std::move(gentler);
  }

  std::optional<Held> held() const {
    if (!state_.goal) return std::nullopt;
    const Rollout& rollout = state_.rollout;
    return Held{rollout.origin ? rollout.origin->fabric : state_.goal->fabric,
                rollout.origin ? rollout.origin->routing : state_.goal->checked.routing,
                rollout.sent ? &rollout.sent->stage : nullptr, rollout.is_off_plan};
  }

  Next fit_next() const {
    Next found = next(held(), fabric_, site_);
    if (!found.goal.verdict.fit_to_install())
      throw Refusal(fmt::format("its routing fails the check ({})", verdict_list(found.goal.verdict)));
    return found;
  }

  Next by_some_engine() try { return fit_next(); } catch (const std::runtime_error& error) {
    const std::string message = fmt::format("{} cannot route: {}{}", state_.engine, error.what(),
                                            lane_limit_.empty() ? "" : ". " + lane_limit_);
    if (state_.options.keep_tables) throw Refusal(message);
    log_.error(message + ". Falling back to weave");
    site_.request.engine = "weave";
    site_.request.shape_file.clear();
    return fit_next();
  }

  bool is_hitless(const Next& found) const try {
    if (found.plan || site_.needs_plan) return !found.plan || found.plan->verdict.hitless();
    const CarriedOver before = carry_over(held()->fabric, held()->routing, fabric_);
    return plan_update(fabric_, before.held(), found.goal.routing).verdict.hitless();
  } catch (const Refusal&) {
    return false;
  }

  State& state_;
  const Subnet& subnet_;
  const Fabric& fabric_;
  Log& log_;
  Site site_;
  std::string lane_limit_ = subnet_.why_one_lane;
};

std::string plan_from_stage(State& state, const Fabric& fabric, const Next& found) {
  Rollout& rollout = state.rollout;
  if (found.plan) {
    const Proven<Stage>& sent = rollout.sent->stage;
    const Change change = change_between(fabric, carry_over(sent.fabric(), sent.routing(), fabric), found.goal.routing);
    const std::string way = follow(*found.plan, state.pace.pause, rollout);
    if (!found.is_cut_short) return change_counts(change) + "; " + way;
    rollout.is_off_plan = true;
    rollout.origin = {state.goal->fabric, state.goal->checked.routing};
    return change_counts(change) + "; a first stage restores what it can at once, and the rest is planned meanwhile";
  }
  if (!rollout.ahead.empty()) return "none, and the update under way goes on";
  rollout.is_proven = rollout.is_proven || state.pace.pause.knowledge.overall() != Certainty::unknown;
  return change_summary(found.goal.change.value_or(Change{}), found.goal.verdict);
}

// It is tried until it is refused once, so that it never comes by surprise.
std::optional<Next> roll_back(State& state, const Subnet& subnet, const GoalFinder& finder, Log& log) {
  if (state.options.rollback.empty() || state.rollback == Rollback::refused) return std::nullopt;
  std::optional<Next> found;
  if (subnet.rollback) log.guard([&] { found = finder.rolled_back(); });
  state.rollback = found ? Rollback::in_force : Rollback::refused;
  if (!found)
    log.error(
        "NOT rolling back, now or later. To try again, mend the cause or give rollback= the old engine's routing "
        "of today's fabric, and restart OpenSM");
  return found;
}

void log_site_warnings(State& state, const SiteSettings& settings, Log& log) {
  const Routing& routing = state.goal->checked.routing;
  std::vector<std::string> warnings =
      site_warnings(settings, {routing.engine, routing.sls.highest() > 0, !routing.needs_only_tables(), true});
  warnings.insert(warnings.end(), state.options.warnings.begin(), state.options.warnings.end());
  for (const std::string& clash : state.options.clashes) log.error(clash);
  for (const std::string& warning : warnings) {
    if (std::ranges::count(state.site_warnings, warning) == 0) log.warn(warning);
  }
  state.site_warnings = std::move(warnings);
}

bool is_stored_alike(const Routing& one, const Routing& other) {
  return one.engine == other.engine && one.provenance.settings == other.provenance.settings &&
         one.provenance.drained == other.provenance.drained;
}

}  // namespace

std::string follow(const Update& update, const Pause& pause, Rollout& rollout) {
  const PlanCost cost = cost_of(update.stages, pause.seconds);
  rollout.ahead.clear();
  for (std::size_t i = 0; i < update.stages.size(); ++i)
    rollout.ahead.push_back({update.stages[i], update.verdict.steps()[i], cost.stages[i].max_load});
  rollout.stages = update.stages.size();
  rollout.is_off_plan = false;
  rollout.origin.reset();
  Knowledge knowledge = pause.knowledge;
  knowledge.add(update.verdict.knowledge());
  rollout.is_proven = update.verdict.old_loop_ends() == 0 && knowledge.overall() != Certainty::unknown &&
                      knowledge.of(Part::lanes) == Certainty::known &&
                      knowledge.of(Part::connections) == Certainty::known;
  return rollout.summary = update_summary(update.verdict, knowledge, cost);
}

void aim(State& state, Subnet& subnet, const Clues& clues, Effects& effects) {
  Log& log = effects.log;
  GoalFinder finder(state, subnet, log);
  std::optional<Next> old = roll_back(state, subnet, finder, log);
  const bool is_rollback = old.has_value();
  Next found = old ? std::move(*old) : finder.routed(clues.are_blank);
  const Routing& routing = found.goal.routing;
  for (const std::string& warning : all_warnings(subnet.fabric, found.goal)) log.warn(warning);

  const bool is_known = state.rollout.sent.has_value();
  std::function<CheckedRouting(const Routing&)> keeping;
  if (!is_rollback) keeping = [&](const Routing& held) { return finder.keeping(held, found.goal); };
  const std::string change = is_known ? plan_from_stage(state, subnet.fabric, found)
                                      : plan_from_switches(state, subnet, found.goal, clues, keeping, log);
  log.info("change: " + change);
  if (found.goal.verdict.standing() == Standing::assumed) log.warn(headline(found.goal.verdict));
  effects.routed = fmt::format("engine {}; {}; routed and checked {}", engine_summary(found.goal),
                               verdict_list(found.goal.verdict), fabric_counts(subnet.fabric));

  std::vector<std::string> drained = is_rollback ? std::vector<std::string>{} : state.drain_list;
  std::erase_if(drained, [&](const std::string& name) { return !is_drained(subnet.fabric, routing, name); });
  const bool stays = is_known && !found.plan;
  const bool is_saved = stays && state.goal->is_saved && is_stored_alike(state.goal->checked.routing, routing);
  std::optional<Loads> loads = stays ? std::move(state.goal->loads) : std::nullopt;
  state.goal = {std::move(subnet.fabric), std::move(found.goal), std::move(drained), true, is_saved, std::move(loads)};
  state.owes_routing = finder.was_hurried || found.is_cut_short;
  state.has_rebalanced = subnet.rebalances;
  log_site_warnings(state, subnet.settings, log);
}

}  // namespace weft::control
