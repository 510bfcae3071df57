#pragma once

#include <optional>
#include <string>

#include "jobs/plugin_options.hpp"
#include "jobs/reroute.hpp"
#include "opensm/lanes.hpp"

namespace weft::opensm {

// One of Weft's engines as OpenSM sees it. OpenSM holds its lock exclusively while `route` runs, and shared while its
// worker threads ask for SLs, so `installed_` needs no lock of its own.
class Router {
 public:
  Router(osm_opensm_t& osm, std::string engine) : osm_(osm), engine_(std::move(engine)) {}

  // `weft` for auto, else `weft-` and the engine's name.
  std::string name() const { return engine_ == "auto" ? "weft" : "weft-" + engine_; }
  void attach(osm_routing_engine& hooks);
  // Writes what a new routing calls for. It comes once the tables are sent, so that no disk holds them up.
  void save();

 private:
  // OpenSM's convention: 0 if the tables are filled, and below 0 if not.
  int route() noexcept;
  void route_and_install();
  CheckedRouting route_from_last(const Fabric& fabric, const RouteRequest& request, Keep keep);
  CheckedRouting route_or_fall_back(const Fabric& fabric, const std::string& lane_limit, Keep keep);
  void build_multicast_tree(osm_mgrp_box_t& box);
  void offer_hooks();

  osm_opensm_t& osm_;
  std::string engine_;
  osm_routing_engine* hooks_ = nullptr;
  PluginOptions options_;
  std::optional<Installed> installed_;
  std::string settings_;  // those that `installed_` was made under
  bool unsaved_ = false;
  bool state_is_stale_ = true;
  bool warned_of_multicast_ = false;
};

}  // namespace weft::opensm
