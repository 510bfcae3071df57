#pragma once

#include <optional>
#include <string>

#include "opensm/lanes.hpp"

namespace weft::opensm {

// One of Weft's engines as OpenSM sees it. OpenSM holds its lock exclusively while `route` runs, and shared while its
// worker threads ask for SLs, so `installed` needs no lock of its own.
class Router {
 public:
  Router(osm_opensm_t& osm, std::string engine) : osm_(osm), engine_(std::move(engine)) {}

  // `weft` for auto, else `weft-` and the engine's name.
  std::string name() const { return engine_ == "auto" ? "weft" : "weft-" + engine_; }
  void attach(osm_routing_engine& hooks);

 private:
  // OpenSM's convention: 0 if the tables are filled, and below 0 if not.
  int route() noexcept;
  void route_and_install();
  void offer_lane_hooks();

  osm_opensm_t& osm_;
  std::string engine_;
  osm_routing_engine* hooks_ = nullptr;
  std::optional<Installed> installed_;
};

}  // namespace weft::opensm
