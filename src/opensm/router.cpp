#include "opensm/router.hpp"

#include <fmt/format.h>

#include "check/check.hpp"
#include "formats/routing_folder.hpp"
#include "opensm/audit.hpp"
#include "opensm/log.hpp"
#include "opensm/subnet.hpp"
#include "report/phrases.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"

namespace weft::opensm {
namespace {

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

int Router::route() noexcept {
  if (guarded(osm_, [&] { route_and_install(); })) return 0;
  if (!installed_ || hooks_->next != nullptr) return -1;
  // After a failure OpenSM would answer path queries from empty tables, and with the wrong SLs.
  log_error(osm_, "keeping the old tables: routes over any cable that has failed stay broken");
  return guarded(osm_, [&] { keep_tables(osm_.subn); }) ? 0 : -1;
}

CheckedRouting Router::route_from_last(const Fabric& fabric, const RouteRequest& request, Keep keep) {
  std::optional<SavedRouting> state;
  if (!installed_ && is_routing_folder(options_.state) &&
      !guarded(osm_, [&] { state = load_routing_folder(options_.state, false); })) {
    log_error(osm_, "the saved state cannot be read, so SLs MAY CHANGE for open connections");
  }
  CheckedRouting checked = installed_ ? reroute(fabric, request, installed_->fabric(), installed_->routing(), keep)
                           : state    ? reroute(fabric, request, state->fabric, state->routing)
                                      : route_and_check(fabric, request);
  if (!checked.verdict.fit_to_install())
    throw Refusal(fmt::format("its routing fails the check ({})", verdict_list(checked.verdict)));
  return checked;
}

CheckedRouting Router::route_or_fall_back(const Fabric& fabric, const std::string& lane_limit, Keep keep) {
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

void Router::route_and_install() {
  const Stopwatch stopwatch;
  options_ = parse_options(osm_.subn.opt.event_plugin_options);
  RouteRequest& request = options_.request;
  request.engine = engine_;
  request.needs_loads = false;
  request.standing_sls = true;
  const unsigned asked_vls = request.options.vls;
  const std::string lane_limit = limit_lanes(osm_.subn, request.options);
  std::string settings = fmt::format("{} {} {} {} {}", request.options.vls, request.options.sls, request.options.seed,
                                     static_cast<int>(request.options.tree), request.shape_file);
  with_threads(options_.threads, [&] {
    Fabric fabric = read_subnet(osm_.subn);
    CheckedRouting checked =
        route_or_fall_back(fabric, lane_limit, settings == settings_ ? Keep::entries : Keep::only_sls);
    install_tables(osm_.subn, fabric, checked.routing.tables);
    if (checked.routing.backbone.empty()) osm_ucast_mgr_build_lid_matrices(&osm_.sm.ucast_mgr);

    if (request.options.vls < asked_vls)
      log_info(osm_,
               fmt::format("limited to {}: {}",
                           request.options.vls == 1 ? "one lane" : counted(request.options.vls, "lane"), lane_limit));
    for (const std::string& warning : all_warnings(fabric, checked)) log_warning(osm_, warning);
    if (checked.change) log_info(osm_, "change: " + change_summary(*checked.change, checked.verdict));
    log_info(osm_, fmt::format("engine {}; {}; routed and checked {} in {:.3f} s", engine_summary(checked),
                               verdict_list(checked.verdict), fabric_counts(fabric), stopwatch.seconds()));
    state_is_stale_ = state_is_stale_ || !installed_ || installed_->routing().sls != checked.routing.sls ||
                      installed_->routing().engine != checked.routing.engine;
    installed_ = Installed(std::move(fabric), std::move(checked.routing));
  });
  settings_ = std::move(settings);
  unsaved_ = true;
  warned_of_multicast_ = false;
  offer_hooks();
}

void Router::save() {
  if (!std::exchange(unsaved_, false)) return;
  const Fabric& fabric = installed_->fabric();
  const Routing& routing = installed_->routing();
  if (state_is_stale_) {
    state_is_stale_ = !guarded(osm_, [&] {
      save_routing_folder(options_.state, fabric, {routing.engine, {}, routing.sls}, "", false);
    });
    if (state_is_stale_) log_error(osm_, "the state is not saved, so SLs may change when OpenSM restarts");
  }
  if (!options_.save.empty())
    with_threads(options_.threads, [&] {
      save_checked(osm_, options_.save, fabric, {routing, check(fabric, routing)});
    });
}

void Router::build_multicast_tree(osm_mgrp_box_t& box) {
  const Routing& routing = installed_->routing();
  const unsigned sls = install_multicast(osm_.subn, installed_->fabric(), routing.backbone, box);
  if (sls <= 1 || lanes_by_turn(installed_->fabric(), routing.lanes) || std::exchange(warned_of_multicast_, true))
    return;
  log_warning(osm_, fmt::format("the multicast group 0x{:04x} is not on SL 0, and under {} it is unchecked on any "
                                "other; sls=1 makes every SL safe",
                                box.mlid, routing.engine));
}

// A one-lane routing is safe under any SLs, so the site's own stay in force.
void Router::offer_hooks() {
  hooks_->mcast_build_stree = nullptr;
  if (!installed_->routing().backbone.empty()) {
    hooks_->mcast_build_stree = [](void* context, osm_mgrp_box_t* box) {
      Router& router = router_of(context);
      return guarded(router.osm_, [&] { router.build_multicast_tree(*box); }) ? IB_SUCCESS : IB_ERROR;
    };
  }
  hooks_->path_sl = nullptr;
  hooks_->update_sl2vl = nullptr;
  hooks_->update_vlarb = nullptr;
  if (installed_->routing().needs_only_tables()) return;
  hooks_->path_sl = [](void* context, std::uint8_t, ib_net16_t source, ib_net16_t destination) {
    return router_of(context).installed_->path_sl(cl_ntoh16(source), cl_ntoh16(destination));
  };
  hooks_->update_sl2vl = [](void* context, osm_physp_t* port, Port in, Port out, ib_slvl_table_t* table) {
    router_of(context).installed_->fill_sl2vl(*port, in, out, *table);
  };
  hooks_->update_vlarb = [](void* context, osm_physp_t*, Port, ib_vl_arb_table_t* block, unsigned length,
                            unsigned number) {
    router_of(context).installed_->fill_arbitration(*block, length, number);
  };
}

}  // namespace weft::opensm
