#include "opensm/router.hpp"

#include <fmt/format.h>

#include <weft/analysis.hpp>
#include <weft/formats.hpp>
#include <weft/verify.hpp>

#include <ctime>
#include <thread>
#include "engines/balance/table_traffic.hpp"
#include "opensm/audit.hpp"
#include "opensm/log.hpp"
#include "opensm/site.hpp"
#include "opensm/subnet.hpp"
#include "opensm/switch_tables.hpp"
#include "report/text/phrases.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"

namespace weft::opensm {
namespace {

// One port that never answers must not leave every later failure unrepaired.
constexpr unsigned patient_tries = 3;

Router& router_of(void* context) { return *static_cast<Router*>(context); }

}  // namespace

void Router::attach(osm_routing_engine& hooks) {
  hooks_ = &hooks;
  // OpenSM needs its hop tables only for its own multicast trees, and takes many times longer to fill them than Weft to
  // route.
  hooks.build_lid_matrices = [](void*) { return 0; };
  hooks.ucast_build_fwd_tables = [](void* context) { return router_of(context).route(); };
  // Otherwise a failure would hand the fabric to minhop, which can deadlock it, and still log SUBNET UP.
  osm_.no_fallback_routing_engine = TRUE;
}

void Router::report(osm_epi_event_id_t event) {
  if (hooks_ == nullptr) return;
  const osm_subn_t& subnet = osm_.subn;
  if (event == OSM_EVENT_ID_HEAVY_SWEEP_START || event == OSM_EVENT_ID_UCAST_ROUTING_DONE) {
    // A re-route that met an error goes straight on to a heavy sweep.
    if (std::exchange(was_sent_, false)) confirm();
  }
  if (event == OSM_EVENT_ID_SUBNET_UP && std::exchange(is_heavy_sweep_, false) && !is_unread_)
    end_pass(subnet.subnet_initialization_error != 0);
  if (event == OSM_EVENT_ID_HEAVY_SWEEP_START && osm_.routing_engine_used == hooks_) {
    // With its cache, OpenSM would skip the engine after some losses, and build multicast on a broken backbone.
    const Lock lock = lock_exclusively(osm_);
    osm_ucast_cache_invalidate(&osm_.sm.ucast_mgr);
  }
  if (event != OSM_EVENT_ID_HEAVY_SWEEP_DONE) return;
  is_heavy_sweep_ = owes_routing_ = true;
  is_unread_ = is_unread_ || subnet.sm_state != IB_SMINFO_STATE_MASTER || subnet.coming_out_of_standby != 0 ||
               subnet.first_time_master_sweep != 0;
  if (is_unread_) read_back_tables(osm_);
  // Waiting here, with no lock, repairs a failure sooner than another sweep would.
  constexpr double longest_wait = 2.5;
  if (pace_.seconds_left() <= longest_wait)
    std::this_thread::sleep_for(std::chrono::duration<double>(pace_.seconds_left()));
}

int Router::route() noexcept {
  pace_.begin_pass();
  const bool has_advanced = guarded(osm_, [&] { advance(); });
  if (!has_advanced) is_current_ = owes_routing_ = false;
  if (rollout_.installed() == nullptr || (!has_advanced && hooks_->next != nullptr)) {
    is_unread_ = true;
    guarded(osm_, [&] { save(); });
    return -1;
  }
  // After a failure OpenSM would answer path queries from empty tables, and with the wrong SLs.
  if (!has_advanced) log_error(osm_, "keeping the old tables: routes over any cable that has failed stay broken");
  was_sent_ = guarded(osm_, [&] {
    with_threads(options_.threads,
                 [&] { install_tables(osm_.subn, installed().fabric(), installed().routing().tables); });
    if (installed().routing().backbone.empty()) osm_ucast_mgr_build_lid_matrices(&osm_.sm.ucast_mgr);
    offer_hooks();
  });
  return was_sent_ ? 0 : -1;
}

// Until then the switches get the same stage again.
bool Router::must_wait() {
  if (!pace_.is_unsettled()) return pace_.seconds_left() > 0;
  return pace_.failed_tries() < patient_tries ||
         carry_over(installed().fabric(), installed().routing(), read_subnet(osm_.subn)).same_fabric();
}

void Router::advance() {
  options_ = options_of(osm_.subn.opt);
  pace_.set_pause(options_.pause);
  if (std::exchange(is_unread_, false)) {
    rollout_.take_over(options_);
    trees_may_be_stale_ = trees_may_be_stale_ || rollout_.installed() == nullptr;
    has_set_lanes_ =
        has_set_lanes_ || (rollout_.goal() != nullptr && !rollout_.goal()->checked.routing.needs_only_tables());
  } else if (must_wait()) {
    return;
  }
  if (owes_routing_) with_threads(options_.threads, [&] { replan(); });
  const Routing* next = rollout_.upcoming();
  if (next == nullptr || !is_current_) return;
  trees_change_ = trees_change_ || rollout_.installed() == nullptr || installed().routing().backbone != next->backbone;
  trees_may_be_stale_ = trees_may_be_stale_ || trees_change_;
  rollout_.next_stage();
  pace_.send();
}

void Router::replan() {
  const Stopwatch stopwatch;
  Goal found = finder_.find(options_, rollout_.goal());
  for (const std::string& warning : all_warnings(found.fabric, found.checked)) log_warning(osm_, warning);
  const bool is_unsettled = pace_.is_unsettled() && rollout_.installed() != nullptr;
  const std::string change = rollout_.aim_at(std::move(found), pace_.pause());
  log_info(osm_,
           "change: " + (is_unsettled ? "the last update was not acknowledged, so what the switches hold is unknown "
                                        "and the transition is unchecked"
                                      : change));
  const Goal& goal = *rollout_.goal();
  log_info(osm_, fmt::format("engine {}; {}; routed and checked {} in {:.3f} s", engine_summary(goal.checked),
                             verdict_list(goal.checked.verdict), fabric_counts(goal.fabric), stopwatch.seconds()));
  if (goal.checked.verdict.standing() == Standing::assumed) log_warning(osm_, headline(goal.checked.verdict));
  metrics_.transition_proven = rollout_.is_proven() && !is_unsettled;
  metrics_.routed_at = std::time(nullptr);
  metrics_.routing_seconds = stopwatch.seconds();
  load_is_known_ = load_is_known_ && rollout_.upcoming() == nullptr;
  is_current_ = true;
  owes_routing_ = goal.is_provisional;
  warned_of_multicast_ = false;
  log_site_warnings();
}

void Router::log_site_warnings() {
  const Routing& routing = rollout_.goal()->checked.routing;
  std::vector<std::string> warnings = site_warnings(
      site_of(osm_.subn.opt), {routing.engine, routing.sls.highest() > 0, !routing.needs_only_tables(), true});
  warnings.insert(warnings.end(), options_.warnings.begin(), options_.warnings.end());
  for (const std::string& clash : options_.clashes) log_error(osm_, clash);
  for (const std::string& warning : warnings) {
    if (std::find(site_warnings_.begin(), site_warnings_.end(), warning) == site_warnings_.end())
      log_warning(osm_, warning);
  }
  site_warnings_ = std::move(warnings);
}

void Router::confirm() {
  // With QoS off OpenSM sends no SL-to-VL tables, and Weft's earlier ones may name VLs that links no longer run.
  using enum LaneDelivery::Reset;
  const bool to_one_lane = osm_.subn.opt.qos == 0 && installed().routing().needs_only_tables();
  const std::size_t lane_tables = delivery_.finish(!to_one_lane     ? nowhere
                                                   : has_set_lanes_ ? everywhere
                                                                    : on_limited_links);
  const std::size_t switches = [&] {
    const Lock lock = lock_shared(osm_);
    return switches_behind(osm_.subn);
  }();
  if (osm_exit_flag != 0) return save();
  if (lane_tables + switches == 0) {
    pace_.acknowledge();
  } else {
    const unsigned seconds = pace_.retry();
    // Any cable that fails during a sweep causes this once.
    const auto log = seconds == 1 ? log_warning : log_error;
    log(osm_, fmt::format("{} and {} are not acknowledged, so the switches may NOT hold what was proven. Trying "
                          "again in {} s",
                          counted(switches, "forwarding table"), counted(lane_tables, "SL-to-VL or arbitration table"),
                          seconds));
  }
  if (is_current_) count_load();
  save();
  if (is_current_) announce();
  if (!is_heavy_sweep_) end_pass(false);
}

// A heavy sweep sends multicast tables and brings links up after the forwarding tables.
void Router::end_pass(bool had_errors) {
  if (pace_.is_unsettled()) return;
  // OpenSM does not say what failed, so after a few sweeps the error is taken to be about something else.
  failed_sweeps_ = had_errors && trees_change_ ? failed_sweeps_ + 1 : 0;
  if (failed_sweeps_ > 0 && failed_sweeps_ <= patient_tries) {
    pace_.retry();
    return;
  }
  if (failed_sweeps_ > 0)
    log_error(osm_, "sweeps keep failing, so the switches may NOT hold the proven multicast trees");
  trees_change_ = false;
  pace_.acknowledge();
  const Routing* next = is_current_ ? rollout_.upcoming() : nullptr;
  if (owes_routing_ || (next != nullptr && next->backbone != installed().routing().backbone)) {
    pace_.wake_after_pause(Alarm::Sweep::heavy);
  } else if (next != nullptr || (is_current_ && pullable_ != rollout_.goal()->drained)) {
    pace_.wake_after_pause(Alarm::Sweep::routing_only);
  }
}

void Router::count_load() {
  if (std::exchange(load_is_known_, true)) return;
  const Goal& goal = *rollout_.goal();
  with_threads(options_.threads, [&] {
    const RouteCounts routes = traffic_of(goal.fabric, goal.checked.routing.tables).routes();
    metrics_.max_load = routes.empty() ? 0 : *std::max_element(routes.begin(), routes.end());
    metrics_.load_bound = shortest_paths(goal.fabric).load_bound;
  });
}

void Router::announce() {
  const Goal& goal = *rollout_.goal();
  const std::string load =
      fmt::format("max_load {} (lower bound {})", grouped(metrics_.max_load), grouped(metrics_.load_bound));
  if (pace_.is_unsettled()) return log_info(osm_, "the routing has " + load);
  if (rollout_.upcoming() != nullptr || owes_routing_) {
    return log_info(osm_,
                    fmt::format("the switches hold stage {} of {}; {} follows after {:.2f} s", rollout_.stage(),
                                rollout_.stages(), owes_routing_ ? "a routing" : "the next", pace_.seconds_left()));
  }
  log_info(osm_, "the switches hold the proven routing; " + load);
  if (goal.is_rollback) log_info(osm_, "the rollback is complete: OpenSM can be restarted with its old engine");
  if (pace_.seconds_left() > 0) return;
  for (const std::string& name : goal.drained) {
    if (std::count(pullable_.begin(), pullable_.end(), name) == 0)
      log_info(osm_, fmt::format("\"{}\" is drained, and can be pulled", printable(name)));
  }
  pullable_ = goal.drained;
}

void Router::save() {
  const Goal* goal = is_current_ ? rollout_.goal() : nullptr;
  if (goal != nullptr && !options_.state.empty()) rollout_.save(options_.state);
  metrics_.verdict = goal != nullptr ? goal->checked.verdict : Verdict{};
  metrics_.drained_cables = goal != nullptr ? goal->checked.routing.provenance.drained.size() : 0;
  metrics_.transition_proven = metrics_.transition_proven && goal != nullptr;
  metrics_.acknowledged = !is_unread_ && !pace_.is_unsettled();
  metrics_.stage = rollout_.stage();
  metrics_.stages = rollout_.stages();
  metrics_.waiting_pairs = rollout_.waiting_pairs();
  if (!options_.metrics.empty())
    guarded(osm_, [&] { replace_file(options_.metrics, [&](Output& out) { write_metrics(out, metrics_); }); });
  if (options_.save.empty() || goal == nullptr || rollout_.upcoming() != nullptr) return;
  guarded(osm_, [&] {
    with_threads(options_.threads, [&] {
      save_checked(osm_, options_.save, goal->fabric,
                   {goal->checked.routing, check(goal->fabric, goal->checked.routing)});
    });
  });
}

void Router::build_multicast_tree(osm_mgrp_box_t& box) {
  const Routing& routing = installed().routing();
  if (trees_may_be_stale_) overwrite_multicast(osm_.subn, box.mlid);
  const unsigned sls = install_multicast(osm_.subn, installed().fabric(), routing.backbone, box);
  if (sls <= 1 || lanes_by_turn(installed().fabric(), routing.lanes) || std::exchange(warned_of_multicast_, true))
    return;
  log_warning(osm_, fmt::format("the multicast group 0x{:04x} is not on SL 0, and under {} it is unchecked on any "
                                "other; the engine weft makes every SL safe",
                                box.mlid, routing.engine));
}

void Router::offer_hooks() {
  const Routing& routing = installed().routing();
  hooks_->mcast_build_stree = nullptr;
  if (!routing.backbone.empty()) {
    hooks_->mcast_build_stree = [](void* context, osm_mgrp_box_t* box) {
      Router& router = router_of(context);
      return guarded(router.osm_, [&] { router.build_multicast_tree(*box); }) ? IB_SUCCESS : IB_ERROR;
    };
  }
  // Where the lanes ignore the SL, any is safe, so a query or the site gets the one that it asks for.
  hooks_->path_sl = nullptr;
  if (routing.sls.highest() > 0 || !lanes_by_turn(installed().fabric(), routing.lanes)) {
    hooks_->path_sl = [](void* context, std::uint8_t, ib_net16_t source, ib_net16_t destination) {
      return router_of(context).installed().path_sl(cl_ntoh16(source), cl_ntoh16(destination));
    };
  }
  // A one-lane routing is safe under the site's own tables. They are watched only where they replace Weft's.
  has_set_lanes_ = has_set_lanes_ || !routing.needs_only_tables();
  delivery_.begin(routing.lanes.vl_span());
  if (!has_set_lanes_) return;
  hooks_->update_sl2vl = [](void* context, osm_physp_t* port, Port in, Port out, ib_slvl_table_t* table) {
    Router& router = router_of(context);
    if (router.installed().sets_lanes()) router.installed().fill_sl2vl(*port, in, out, *table);
    guarded(router.osm_, [&] { router.delivery_.expect_sl2vl(*port, in, *table); });
  };
  hooks_->update_vlarb = [](void* context, osm_physp_t* port, Port, ib_vl_arb_table_t* block, unsigned length,
                            unsigned number) {
    Router& router = router_of(context);
    if (router.installed().sets_lanes()) router.installed().fill_arbitration(*block, length, number);
    guarded(router.osm_, [&] { router.delivery_.expect_arbitration(*port, number, *block, length); });
  };
}

}  // namespace weft::opensm
