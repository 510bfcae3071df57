#include "opensm/router.hpp"

#include <fmt/format.h>

#include <weft/analysis.hpp>
#include <weft/formats.hpp>
#include <weft/verify.hpp>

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

Router& router_of(void* context) { return *static_cast<Router*>(context); }

std::string load_summary(const Fabric& fabric, const ForwardingTables& tables) {
  const RouteCounts routes = traffic_of(fabric, tables).routes();
  return fmt::format("max_load {} (lower bound {})",
                     grouped(routes.empty() ? 0 : *std::max_element(routes.begin(), routes.end())),
                     grouped(shortest_paths(fabric).load_bound));
}

bool is_same_routing(const Installed& last, const Fabric& fabric, const CheckedRouting& checked) {
  const Routing& old = last.routing();
  const Routing& routing = checked.routing;
  return checked.change && checked.change->tables_known && checked.change->entries_changed == 0 &&
         !checked.change->lanes_changed && last.fabric().link_count() == fabric.link_count() &&
         old.sls == routing.sls && old.engine == routing.engine &&
         old.provenance.settings == routing.provenance.settings && old.backbone == routing.backbone;
}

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
  if (event == OSM_EVENT_ID_HEAVY_SWEEP_START || event == OSM_EVENT_ID_UCAST_ROUTING_DONE) {
    // A re-route that met an error goes straight on to a heavy sweep.
    if (std::exchange(was_sent_, false)) confirm();
  }
  if (event == OSM_EVENT_ID_HEAVY_SWEEP_START && osm_.routing_engine_used == hooks_) {
    // With its cache, OpenSM would skip the engine after some losses, and build multicast on a broken backbone.
    const Lock lock = lock_exclusively(osm_);
    osm_ucast_cache_invalidate(&osm_.sm.ucast_mgr);
  }
  if (event != OSM_EVENT_ID_HEAVY_SWEEP_DONE) return;
  const osm_subn_t& subnet = osm_.subn;
  if (subnet.sm_state != IB_SMINFO_STATE_MASTER || subnet.coming_out_of_standby != 0 ||
      subnet.first_time_master_sweep != 0) {
    held_ = Held::unread;
  }
  if (held_ == Held::unread) read_back_tables(osm_);
}

int Router::route() noexcept {
  is_current_ = guarded(osm_, [&] { route_and_install(); });
  const bool can_keep = held_ == Held::installed || held_ == Held::unsettled;
  if (!is_current_ && (!can_keep || hooks_->next != nullptr)) {
    held_ = Held::unread;
    return -1;
  }
  // After a failure OpenSM would answer path queries from empty tables, and with the wrong SLs.
  if (!is_current_) log_error(osm_, "keeping the old tables: routes over any cable that has failed stay broken");
  was_sent_ = guarded(osm_, [&] {
    with_threads(options_.threads,
                 [&] { install_tables(osm_.subn, installed_->fabric(), installed_->routing().tables); });
    if (installed_->routing().backbone.empty()) osm_ucast_mgr_build_lid_matrices(&osm_.sm.ucast_mgr);
    offer_hooks();
  });
  held_ = Held::unsettled;
  return was_sent_ ? 0 : -1;
}

// The state may be newer than this process's memory, if the subnet managers share it.
void Router::take_over() {
  const auto load_state = [&] {
    auto [fabric, routing] = load_routing_folder(options_.state, false);
    installed_ = Installed(std::move(fabric), std::move(routing));
    load_.clear();
  };
  if (!state_is_stale_ && is_routing_folder(options_.state) && !guarded(osm_, load_state))
    log_error(osm_, "the saved state cannot be read, so SLs MAY CHANGE for open connections");
  const bool is_held =
      installed_ && !installed_->routing().tables.empty() &&
      compare_with_switches(osm_.subn, installed_->fabric(), installed_->routing().tables).entries_changed == 0;
  held_ = is_held ? Held::installed : Held::foreign;
  trees_may_be_stale_ = trees_may_be_stale_ || !is_held;
  has_set_lanes_ = has_set_lanes_ || (installed_ && !installed_->routing().needs_only_tables());
}

CheckedRouting Router::route_from_last(const Fabric& fabric, const RouteRequest& request, Keep keep) const {
  CheckedRouting checked = installed_ ? reroute(fabric, request, installed_->fabric(), installed_->routing(), keep)
                                      : route_and_check(fabric, request);
  if (!checked.verdict.fit_to_install())
    throw Refusal(fmt::format("its routing fails the check ({})", verdict_list(checked.verdict)));
  return checked;
}

CheckedRouting Router::route_or_fall_back(const Fabric& fabric, const std::string& lane_limit, Keep keep) const {
  RouteRequest request = options_.request;
  try {
    return route_from_last(fabric, request, keep);
  } catch (const std::runtime_error& error) {
    const std::string message =
        fmt::format("{} cannot route: {}{}", engine_, error.what(), lane_limit.empty() ? "" : ". " + lane_limit);
    if (options_.keep_tables) throw Refusal(message);
    log_error(osm_, message + ". Falling back to weave");
  }
  request.engine = "weave";
  request.shape_file.clear();
  return route_from_last(fabric, request, keep);
}

std::string Router::describe_change(const Fabric& fabric, const CheckedRouting& checked) const {
  if (held_ == Held::installed && checked.change) return change_summary(*checked.change, checked.verdict);
  if (held_ == Held::unsettled)
    return "the last update was not acknowledged, so what the switches hold is unknown and the transition is unchecked";
  const Change change = compare_with_switches(osm_.subn, fabric, checked.routing.tables);
  const std::vector<osm_switch_t*> switches = items_of<osm_switch_t>(osm_.subn.sw_guid_tbl);
  if (std::all_of(switches.begin(), switches.end(), [](osm_switch_t* each) { return each->switch_info.lin_top == 0; }))
    return "the switches hold no routing yet";
  return fmt::format(
      "{} of {} entries change, on {}. The switches hold tables that are not in the plugin's state, so their SLs, "
      "lanes "
      "and multicast trees are unknown and the transition is unchecked",
      grouped(change.entries_changed), grouped(change.entries), counted(change.switches_changed, "switch", "switches"));
}

void Router::route_and_install() {
  const Stopwatch stopwatch;
  options_ = options_of(osm_.subn.opt);
  if (held_ == Held::unread) take_over();
  RouteRequest& request = options_.request;
  request.engine = engine_;
  request.needs_loads = false;
  request.standing_sls = true;
  Fabric fabric = read_subnet(osm_.subn);
  const std::string weights = apply_hop_weights(osm_, fabric);
  request.traffic.lenient = true;
  const std::string servers = apply_server_files(osm_, request.traffic);
  const unsigned asked_vls = request.options.vls;
  const std::string lane_limit = limit_lanes(osm_.subn, fabric, request.options);
  const std::string settings =
      fmt::format("engine={} vls={} sls={} seed={} tree={} shape={} weights={} servers={}", engine_,
                  request.options.vls, request.options.sls, request.options.seed,
                  static_cast<int>(request.options.tree), request.shape_file, weights, servers);
  const Keep keep =
      installed_ && installed_->routing().provenance.settings == settings ? Keep::entries : Keep::only_sls;
  CheckedRouting checked;
  with_threads(options_.threads, [&] { checked = route_or_fall_back(fabric, lane_limit, keep); });
  checked.routing.provenance.settings = settings;

  if (request.options.vls < asked_vls) {
    log_info(osm_,
             fmt::format("limited to {}: {}",
                         request.options.vls == 1 ? "one lane" : counted(request.options.vls, "lane"), lane_limit));
  }
  for (const std::string& warning : all_warnings(fabric, checked)) log_warning(osm_, warning);
  log_info(osm_, "change: " + describe_change(fabric, checked));
  log_info(osm_, fmt::format("engine {}; {}; routed and checked {} in {:.3f} s", engine_summary(checked),
                             verdict_list(checked.verdict), fabric_counts(fabric), stopwatch.seconds()));
  if (!installed_ || !is_same_routing(*installed_, fabric, checked)) {
    state_is_stale_ = true;
    load_.clear();
  }
  trees_may_be_stale_ =
      trees_may_be_stale_ || !installed_ || installed_->routing().backbone != checked.routing.backbone;
  installed_ = Installed(std::move(fabric), std::move(checked.routing));
  warned_of_multicast_ = false;
  log_site_warnings();
}

void Router::log_site_warnings() {
  const Routing& routing = installed_->routing();
  std::vector<std::string> warnings = site_warnings(
      site_of(osm_.subn.opt), {routing.engine, routing.sls.highest() > 0, !routing.needs_only_tables(), true});
  warnings.insert(warnings.end(), options_.warnings.begin(), options_.warnings.end());
  for (const std::string& warning : warnings) {
    if (std::find(site_warnings_.begin(), site_warnings_.end(), warning) == site_warnings_.end())
      log_warning(osm_, warning);
  }
  site_warnings_ = std::move(warnings);
}

void Router::confirm() {
  // With QoS off OpenSM sends no SL-to-VL tables, and Weft's earlier ones may name VLs that links no longer run.
  using enum LaneDelivery::Reset;
  const bool to_one_lane = osm_.subn.opt.qos == 0 && installed_->routing().needs_only_tables();
  const std::size_t lane_tables = delivery_.finish(!to_one_lane     ? nowhere
                                                   : has_set_lanes_ ? everywhere
                                                                    : on_limited_links);
  const std::size_t switches = [&] {
    const Lock lock = lock_shared(osm_);
    return switches_behind(osm_.subn);
  }();
  if (osm_exit_flag != 0) return save();
  if (lane_tables + switches > 0) {
    const unsigned seconds = retry_.schedule();
    // Any cable that fails during a sweep causes this once.
    const auto log = seconds == 1 ? log_warning : log_error;
    log(osm_, fmt::format("{} and {} are not acknowledged, so the switches may NOT hold what was proven. Trying "
                          "again in {} s",
                          counted(switches, "forwarding table"), counted(lane_tables, "SL-to-VL or arbitration table"),
                          seconds));
  } else {
    held_ = Held::installed;
    retry_.cancel();
  }
  if (!is_current_) return;
  if (load_.empty())
    with_threads(options_.threads, [&] { load_ = load_summary(installed_->fabric(), installed_->routing().tables); });
  log_info(osm_,
           held_ == Held::installed ? "the switches hold the proven routing; " + load_ : "the routing has " + load_);
  save();
}

void Router::save() {
  const Fabric& fabric = installed_->fabric();
  const Routing& routing = installed_->routing();
  if (state_is_stale_) {
    state_is_stale_ = !guarded(osm_, [&] { save_compact_folder(options_.state, fabric, routing); });
    if (state_is_stale_) log_error(osm_, "the state is not saved, so routes and SLs may change when OpenSM restarts");
  }
  if (!options_.save.empty())
    with_threads(options_.threads, [&] {
      save_checked(osm_, options_.save, fabric, {routing, check(fabric, routing)});
    });
}

void Router::build_multicast_tree(osm_mgrp_box_t& box) {
  const Routing& routing = installed_->routing();
  if (trees_may_be_stale_) overwrite_multicast(osm_.subn, box.mlid);
  const unsigned sls = install_multicast(osm_.subn, installed_->fabric(), routing.backbone, box);
  if (sls <= 1 || lanes_by_turn(installed_->fabric(), routing.lanes) || std::exchange(warned_of_multicast_, true))
    return;
  log_warning(osm_, fmt::format("the multicast group 0x{:04x} is not on SL 0, and under {} it is unchecked on any "
                                "other; sls=1 makes every SL safe",
                                box.mlid, routing.engine));
}

void Router::offer_hooks() {
  const Routing& routing = installed_->routing();
  hooks_->mcast_build_stree = nullptr;
  if (!routing.backbone.empty()) {
    hooks_->mcast_build_stree = [](void* context, osm_mgrp_box_t* box) {
      Router& router = router_of(context);
      return guarded(router.osm_, [&] { router.build_multicast_tree(*box); }) ? IB_SUCCESS : IB_ERROR;
    };
  }
  // Where the lanes ignore the SL, any is safe, so a query or the site gets the one that it asks for.
  hooks_->path_sl = nullptr;
  if (routing.sls.highest() > 0 || !lanes_by_turn(installed_->fabric(), routing.lanes)) {
    hooks_->path_sl = [](void* context, std::uint8_t, ib_net16_t source, ib_net16_t destination) {
      return router_of(context).installed_->path_sl(cl_ntoh16(source), cl_ntoh16(destination));
    };
  }
  // A one-lane routing is safe under the site's own tables. They are watched only where they replace Weft's.
  has_set_lanes_ = has_set_lanes_ || !routing.needs_only_tables();
  delivery_.begin(routing.lanes.vl_span());
  if (!has_set_lanes_) return;
  hooks_->update_sl2vl = [](void* context, osm_physp_t* port, Port in, Port out, ib_slvl_table_t* table) {
    Router& router = router_of(context);
    if (router.installed_->sets_lanes()) router.installed_->fill_sl2vl(*port, in, out, *table);
    guarded(router.osm_, [&] { router.delivery_.expect_sl2vl(*port, in, *table); });
  };
  hooks_->update_vlarb = [](void* context, osm_physp_t* port, Port, ib_vl_arb_table_t* block, unsigned length,
                            unsigned number) {
    Router& router = router_of(context);
    if (router.installed_->sets_lanes()) router.installed_->fill_arbitration(*block, length, number);
    guarded(router.osm_, [&] { router.delivery_.expect_arbitration(*port, number, *block, length); });
  };
}

}  // namespace weft::opensm
