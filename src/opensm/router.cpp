#include "router.hpp"

#include <fmt/format.h>

#include <ctime>
#include <thread>

#include <weft/threads.hpp>

#include "subnet.hpp"

namespace weft::opensm {
namespace {

Router& router_of(void* context) { return *static_cast<Router*>(context); }

}  // namespace

void Router::attach(osm_routing_engine& hooks) {
  hooks_ = &hooks;
  // OpenSM needs its hop tables only for its own multicast trees, and takes many times longer to fill them than Weft to
  // route.
  hooks.build_lid_matrices = [](void*) { return 0; };
  hooks.ucast_build_fwd_tables = [](void* context) {
    Router& router = router_of(context);
    router.was_sent_ = false;
    guarded(router.osm_, [&](control::Log& log) { router.route(log); });
    return router.was_sent_ ? 0 : -1;
  };
  // Otherwise a failure would hand the fabric to minhop, which can deadlock it, and still log SUBNET UP.
  osm_.no_fallback_routing_engine = TRUE;
}

std::optional<Proven<Stage>> Router::feed(control::Event event, control::Log& log) {
  control::Effects effects = control::step(state_, clock_.seconds(), std::move(event));
  if (!effects.routed.empty()) {
    state_.routed_at = std::time(nullptr);
    state_.routing_seconds = clock_.seconds() - pass_began_;
    effects.log.info(fmt::format("{} in {:.3f} s", effects.routed, state_.routing_seconds));
    warned_of_multicast_ = false;
  }
  if (effects.writes_files) control::write_files(state_, log);
  log.lines.insert(log.lines.end(), effects.log.lines.begin(), effects.log.lines.end());
  for (const auto& [alarm, time] : {std::pair(&heavy_sweep_, effects.heavy_sweep_at),
                                    {&routing_, effects.routing_at},
                                    {&steady_, effects.steady_at}}) {
    if (time) alarm->set(*time - clock_.seconds());
  }
  return std::move(effects.install);
}

void Router::report(osm_epi_event_id_t event, control::Log& log) {
  if (hooks_ == nullptr) return;
  const osm_subn_t& subnet = osm_.subn;
  if (event == OSM_EVENT_ID_HEAVY_SWEEP_START || event == OSM_EVENT_ID_UCAST_ROUTING_DONE) {
    // A re-route that met an error goes straight on to a heavy sweep.
    if (std::exchange(was_sent_, false)) confirm(log);
  }
  if (event == OSM_EVENT_ID_SUBNET_UP) {
    const bool is_in_doubt = subnet.subnet_initialization_error != 0 && state_.doubts.about_multicast();
    feed(control::SweepEnded{is_in_doubt && !resend_multicast(osm_)}, log);
  }
  if (event == OSM_EVENT_ID_HEAVY_SWEEP_START && osm_.routing_engine_used == hooks_) {
    // With its cache, OpenSM would skip the engine after some losses, and build multicast on a broken backbone.
    const Lock lock = lock_exclusively(osm_);
    osm_ucast_cache_invalidate(&osm_.sm.ucast_mgr);
  }
  if (event != OSM_EVENT_ID_HEAVY_SWEEP_DONE) return;
  feed(control::Discovered{subnet.sm_state != IB_SMINFO_STATE_MASTER || subnet.coming_out_of_standby != 0 ||
                           subnet.first_time_master_sweep != 0},
       log);
  if (state_.is_unread) read_back_tables(osm_);
  // Waiting here, with no lock, repairs a failure sooner than another sweep would.
  constexpr double longest_wait = 2.5;
  if (const double left = state_.pace.seconds_left(clock_.seconds()); left <= longest_wait)
    std::this_thread::sleep_for(std::chrono::duration<double>(left));
}

void Router::route(control::Log& log) {
  pass_began_ = clock_.seconds();
  heavy_sweep_.cancel();
  routing_.cancel();
  control::TablesWanted event{.has_fallback = hooks_->next != nullptr};
  if (state_.needs_subnet()) {
    log.guard([&] {
      watcher_.watch(options_of(osm_.subn.opt));
      event.subnet = subnet_for(state_, osm_.subn, log);
    });
    // OpenSM has just emptied the tables from which it answers path queries.
    if (installed_ && !state_.is_unread)
      with_threads(state_.options.threads, [&] { install_tables(osm_.subn, installed_->stage); });
  }
  const std::optional<Proven<Stage>> stage = [&] {
    // Only this thread adds or drops nodes.
    const Lock released = unlock_meanwhile(osm_);
    return feed(std::move(event), log);
  }();
  if (!stage) return;
  installed_.emplace(*stage);
  with_threads(state_.options.threads, [&] { install_tables(osm_.subn, *stage); });
  if (stage->routing().backbone.empty()) osm_ucast_mgr_build_lid_matrices(&osm_.sm.ucast_mgr);
  offer_hooks();
  was_sent_ = true;
}

void Router::confirm(control::Log& log) {
  // With QoS off OpenSM sends no SL-to-VL tables, and Weft's earlier ones may name VLs that links no longer run.
  using enum LaneDelivery::Reset;
  const bool to_one_lane = osm_.subn.opt.qos == 0 && !installed_->sets_lanes();
  control::TablesSent sent{.lanes = delivery_.finish(!to_one_lane           ? nowhere
                                                     : state_.has_set_lanes ? everywhere
                                                                            : on_limited_links),
                           .is_exiting = osm_exit_flag != 0};
  sent.of_adapters = std::erase_if(
      sent.lanes, [&](Guid node) { return find_switch(installed_->stage.fabric(), node) == no_id<SwitchId>; });
  {
    const Lock lock = lock_shared(osm_);
    sent.forwarding = switches_behind(osm_.subn);
  }
  feed(std::move(sent), log);
  const Lock lock = lock_exclusively(osm_);
  keep_unproven_cables_down(osm_.subn, state_);
}

void Router::build_multicast_tree(osm_mgrp_box_t& box, control::Log& log) {
  const Routing& routing = installed_->stage.routing();
  if (state_.trees_may_be_stale) overwrite_multicast(osm_.subn, box.mlid);
  const unsigned sls = install_multicast(osm_.subn, installed_->stage.fabric(), routing.backbone, box);
  if (sls <= 1 || lanes_by_turn(installed_->stage.fabric(), routing.lanes) || std::exchange(warned_of_multicast_, true))
    return;
  log.warn(
      fmt::format("the multicast group 0x{:04x} is not on SL 0, and under {} it is unchecked on any "
                  "other; the engine weft makes every SL safe",
                  box.mlid, routing.engine));
}

void Router::offer_hooks() {
  const Routing& routing = installed_->stage.routing();
  hooks_->mcast_build_stree = nullptr;
  if (!routing.backbone.empty()) {
    hooks_->mcast_build_stree = [](void* context, osm_mgrp_box_t* box) {
      Router& router = router_of(context);
      return guarded(router.osm_, [&](control::Log& log) { router.build_multicast_tree(*box, log); }) ? IB_SUCCESS
                                                                                                      : IB_ERROR;
    };
  }
  // Where the lanes ignore the SL, any is safe, so a query or the site gets the one that it asks for.
  hooks_->path_sl = nullptr;
  if (routing.sls.highest() > 0 || !lanes_by_turn(installed_->stage.fabric(), routing.lanes)) {
    hooks_->path_sl = [](void* context, std::uint8_t, ib_net16_t source, ib_net16_t destination) {
      return router_of(context).installed_->path_sl(cl_ntoh16(source), cl_ntoh16(destination));
    };
  }
  // A one-lane routing is safe under the site's own tables. They are watched only where they replace Weft's.
  delivery_.begin(routing.lanes.vl_span());
  if (!state_.has_set_lanes) return;
  hooks_->update_sl2vl = [](void* context, osm_physp_t* port, Port in, Port out, ib_slvl_table_t* table) {
    Router& router = router_of(context);
    if (router.installed_->sets_lanes()) router.installed_->fill_sl2vl(*port, in, out, *table);
    guarded(router.osm_, [&](control::Log&) { router.delivery_.expect_sl2vl(*port, in, *table); });
  };
  hooks_->update_vlarb = [](void* context, osm_physp_t* port, Port, ib_vl_arb_table_t* block, unsigned length,
                            unsigned number) {
    Router& router = router_of(context);
    if (router.installed_->sets_lanes()) router.installed_->fill_arbitration(*block, length, number);
    guarded(router.osm_, [&](control::Log&) { router.delivery_.expect_arbitration(*port, number, *block, length); });
  };
}

}  // namespace weft::opensm
