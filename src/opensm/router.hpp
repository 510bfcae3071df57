#pragma once

#include <optional>
#include <string>

#include <weft/pipelines.hpp>

#include "opensm/lane_delivery.hpp"
#include "opensm/lanes.hpp"
#include "opensm/retry.hpp"
#include "pipelines/plugin_options.hpp"

namespace weft::opensm {

// One of Weft's engines as OpenSM sees it. OpenSM holds its lock exclusively while `route` runs, and shared while its
// worker threads ask for SLs, so `installed_` needs no lock of its own. All else happens on the thread that sweeps.
class Router {
 public:
  Router(osm_opensm_t& osm, std::string engine) : osm_(osm), engine_(std::move(engine)), delivery_(osm), retry_(osm) {}

  // `weft` for auto, else `weft-` and the engine's name.
  std::string name() const { return engine_ == "auto" ? "weft" : "weft-" + engine_; }
  void attach(osm_routing_engine& hooks);
  void report(osm_epi_event_id_t event);

 private:
  // What the switches are known to hold.
  enum class Held : std::uint8_t {
    unread,     // this subnet manager has just started, or another has been master
    foreign,    // tables that were read back, and are not `installed_`
    unsettled,  // `installed_` was sent, and not all of it is acknowledged
    installed,
  };

  // OpenSM's convention: 0 if the tables are filled, and below 0 if not.
  int route() noexcept;
  void route_and_install();
  void take_over();
  CheckedRouting route_from_last(const Fabric& fabric, const RouteRequest& request, Keep keep) const;
  CheckedRouting route_or_fall_back(const Fabric& fabric, const std::string& lane_limit, Keep keep) const;
  std::string describe_change(const Fabric& fabric, const CheckedRouting& checked) const;
  void log_site_warnings();
  void offer_hooks();
  void build_multicast_tree(osm_mgrp_box_t& box);
  // These come once the tables are sent, so that neither a disk nor a figure holds them up.
  void confirm();
  void save();

  osm_opensm_t& osm_;
  std::string engine_;
  osm_routing_engine* hooks_ = nullptr;  // null unless OpenSM's configuration names this engine
  PluginOptions options_;
  std::optional<Installed> installed_;
  Held held_ = Held::unread;
  LaneDelivery delivery_;
  Retry retry_;
  bool was_sent_ = false;            // in this sweep
  bool is_current_ = false;          // `installed_` was proven for this sweep's fabric, and not just kept
  bool has_set_lanes_ = false;       // so the switches may still hold VLs of Weft's
  bool trees_may_be_stale_ = false;  // the switches may hold multicast entries that are not on the backbone
  bool state_is_stale_ = false;
  bool warned_of_multicast_ = false;
  std::string load_;                        // of `installed_`; empty until counted
  std::vector<std::string> site_warnings_;  // as last logged
};

}  // namespace weft::opensm
