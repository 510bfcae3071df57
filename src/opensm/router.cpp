#include "opensm/router.hpp"

#include <fmt/core.h>

#include "opensm/log.hpp"
#include "opensm/options.hpp"
#include "opensm/subnet.hpp"
#include "report/phrases.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"

namespace weft::opensm {
namespace {

Router& router_of(void* context) { return *static_cast<Router*>(context); }

CheckedRouting safe_routing(const Fabric& fabric, const RouteRequest& request, const std::string& lane_limit) {
  try {
    CheckedRouting checked = route_and_check(fabric, request);
    if (checked.verdict.fit_to_install()) return checked;
    throw Refusal(fmt::format("its routing fails the check ({})", verdict_list(checked.verdict)));
  } catch (const Refusal& refusal) {
    throw Refusal(fmt::format("{} cannot route: {}{}", request.engine, refusal.what(),
                              lane_limit.empty() ? "" : ". " + lane_limit));
  }
}

}  // namespace

void Router::attach(osm_routing_engine& hooks) {
  hooks_ = &hooks;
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

void Router::route_and_install() {
  const Stopwatch stopwatch;
  PluginOptions options =
      parse_options(osm_.subn.opt.event_plugin_options == nullptr ? "" : osm_.subn.opt.event_plugin_options);
  options.request.engine = engine_;
  const std::string lane_limit = limit_lanes(osm_.subn, options.request.options);
  with_threads(options.threads, [&] {
    Fabric fabric = read_subnet(osm_.subn);
    CheckedRouting checked = safe_routing(fabric, options.request, lane_limit);
    install_hop_tables(osm_.subn, fabric);
    install_tables(osm_.subn, fabric, checked.routing.tables);
    for (const std::string& warning : all_warnings(fabric, checked)) log_warning(osm_, warning);
    log_info(osm_, fmt::format("engine {}; {}; max_load {}; routed and checked {} in {:.3f} s", engine_summary(checked),
                               verdict_list(checked.verdict), checked.verdict.loads.max_load, fabric_counts(fabric),
                               stopwatch.seconds()));
    installed_ = Installed(std::move(fabric), std::move(checked.routing));
  });
  offer_lane_hooks();
}

// A one-lane routing is safe under any SLs, so the site's own stay in force.
void Router::offer_lane_hooks() {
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
