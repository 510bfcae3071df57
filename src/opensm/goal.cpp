#include "opensm/goal.hpp"

#include <fmt/format.h>

#include <weft/update.hpp>

#include "formats/text/line_reader.hpp"
#include "opensm/lanes.hpp"
#include "opensm/log.hpp"
#include "opensm/site.hpp"
#include "opensm/subnet.hpp"
#include "opensm/switch_tables.hpp"
#include "pipelines/drain.hpp"
#include "report/text/phrases.hpp"

namespace weft::opensm {
namespace {

std::vector<std::string> read_drain_list(const std::string& file) {
  std::vector<std::string> names;
  if (file.empty() || !std::filesystem::exists(file)) return names;
  for (LineReader reader = LineReader::open(file); reader.next();) {
    std::string_view line = reader.line();
    if (line.size() > 1 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, line.size() - 2);
    if (!line.empty() && !reader.line().starts_with('#')) names.emplace_back(line);
  }
  return names;
}

CheckedRouting saved_routing(const Fabric& fabric, const std::string& folder, const std::string& lane_limit) {
  const SavedRouting saved = load_routing(folder);
  // OpenSM builds the multicast trees of a routing without a backbone.
  Routing routing = carry_over(saved.fabric, saved.routing, fabric).routing;
  routing.provenance.knowledge = saved.routing.provenance.knowledge;
  Verdict verdict = check(fabric, routing, {.needs_loads = false});
  if (!verdict.passes())
    throw Refusal(fmt::format("{} does not suit today's fabric: {}", printable(folder), headline(verdict)));
  if (verdict.highest_vl > 0 && !lane_limit.empty())
    throw Refusal(fmt::format("{} needs several lanes, and {}", printable(folder), lane_limit));
  return {std::move(routing), std::move(verdict)};
}

std::string settings_text(const RouteRequest& request, const std::string& weights, const std::string& servers) {
  return fmt::format("engine={} vls={} sls={} seed={} tree={} shape={} weights={} servers={}", request.engine,
                     request.options.vls, request.options.sls, request.options.seed,
                     static_cast<int>(request.options.tree), request.shape_file, weights, servers);
}

CheckedRouting route_from(const Goal* last, const Fabric& fabric, const RouteRequest& request, Keep keep) {
  CheckedRouting checked = last != nullptr ? reroute(fabric, request, last->fabric, last->checked.routing, keep)
                                           : route_and_check(fabric, request);
  if (!checked.verdict.fit_to_install())
    throw Refusal(fmt::format("its routing fails the check ({})", verdict_list(checked.verdict)));
  return checked;
}

// In the state's settings, so that a restart finishes the work too.
constexpr const char* provisional = " provisional";

bool is_reached_without_loss(const Goal& last, const Goal& goal) try {
  const CarriedOver before = carry_over(last.fabric, last.checked.routing, goal.fabric);
  return plan_update(goal.fabric, before.held(), goal.checked.routing).verdict.hitless();
} catch (const Refusal&) {
  return false;
}

}  // namespace

void GoalFinder::add_drains(const PluginOptions& options, const Goal& goal, RouteRequest& request) {
  if (!guarded(osm_, [&] { drain_list_ = read_drain_list(options.drain); }))
    log_error(osm_, "draining what the file listed when it was last read");
  request.drain = drain_list_;
  const Flaps::Unsteady unsteady = flaps_.note(goal.fabric, goal.inactive, clock_.seconds(), options.steady);
  if (unsteady.cables.empty()) return;
  log_warning(osm_, fmt::format("cables that flap stay out of use until they have been up for {} s: {}", options.steady,
                                join(unsteady.cables)));
  request.drain.insert(request.drain.end(), unsteady.cables.begin(), unsteady.cables.end());
  steadied_.set(unsteady.seconds_until_next);
}

Goal GoalFinder::find(const PluginOptions& options, const Goal* last) {
  Goal goal{read_subnet(osm_.subn), {}};
  goal.inactive = inactive_channels(osm_.subn, goal.fabric);
  RouteRequest request = options.request;
  request.engine = engine_;
  request.needs_loads = false;
  request.traffic.lenient = true;
  const std::string weights = apply_hop_weights(osm_, goal.fabric);
  const std::string servers = apply_server_files(osm_, request.traffic);
  const std::string lane_limit = limit_lanes(osm_.subn, goal.fabric, request.options);
  if (!options.rollback.empty()) {
    goal.is_rollback = guarded(osm_, [&] { goal.checked = saved_routing(goal.fabric, options.rollback, lane_limit); });
    if (goal.is_rollback) return goal;
    log_error(osm_, "NOT rolling back");
  }
  add_drains(options, goal, request);
  const std::string settings = settings_text(request, weights, servers);
  std::error_code absent;
  const bool rebalances = !options.state.empty() && std::filesystem::remove(options.state + "/rebalance", absent);
  const bool keeps = last != nullptr && last->checked.routing.provenance.settings == settings && !rebalances;
  if (rebalances) log_info(osm_, "rebalancing, as asked");
  request.options.puts_off_polish = [&] {
    return goal.is_provisional =
               last == nullptr && tables_in_switches(osm_.subn, goal.fabric) == ForwardingTables(goal.fabric);
  };
  try {
    goal.checked = route_from(last, goal.fabric, request, keeps ? Keep::entries : Keep::only_sls);
  } catch (const std::runtime_error& error) {
    const std::string message =
        fmt::format("{} cannot route: {}{}", engine_, error.what(), lane_limit.empty() ? "" : ". " + lane_limit);
    if (options.keep_tables) throw Refusal(message);
    log_error(osm_, message + ". Falling back to weave");
    request.engine = "weave";
    request.shape_file.clear();
    goal.checked = route_from(last, goal.fabric, request, keeps ? Keep::entries : Keep::only_sls);
  }
  if (last != nullptr && !rebalances && last->checked.routing.provenance.settings == settings + provisional &&
      !is_reached_without_loss(*last, goal))
    goal.checked = route_from(last, goal.fabric, request, Keep::entries);
  if (goal.is_provisional) log_info(osm_, "bringing the subnet up on a quick routing; a better balanced one follows");
  goal.checked.routing.provenance.settings = goal.is_provisional ? settings + provisional : settings;
  request.options.puts_off_polish = nullptr;
  if (keeps) goal.repaired_by = request;
  goal.drained = drain_list_;
  std::erase_if(goal.drained,
                [&](const std::string& name) { return !is_drained(goal.fabric, goal.checked.routing, name); });
  if (request.options.vls < options.request.options.vls) {
    log_info(osm_,
             fmt::format("limited to {}: {}",
                         request.options.vls == 1 ? "one lane" : counted(request.options.vls, "lane"), lane_limit));
  }
  return goal;
}

}  // namespace weft::opensm
