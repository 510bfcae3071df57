#pragma once

#include "alarm.hpp"
#include "lane_delivery.hpp"
#include "lanes.hpp"
#include "log.hpp"
#include "watcher.hpp"

namespace weft::opensm {

// One of Weft's engines as OpenSM sees it. It turns OpenSM's calls into events, and carries out their effects. OpenSM
// holds its lock exclusively when it calls `route`, and shared while its worker threads ask for SLs, so the installed
// stage needs no lock of its own. All else happens on the thread that sweeps.
class Router {
 public:
  Router(osm_opensm_t& osm, std::string engine) : osm_(osm), state_{std::move(engine)} {}

  // `weft` for auto, else `weft-` and the engine's name.
  std::string name() const { return state_.engine == "auto" ? "weft" : "weft-" + state_.engine; }
  void attach(osm_routing_engine& hooks);
  void report(osm_epi_event_id_t event, control::Log& log);

 private:
  // Returns the stage to install, if any.
  std::optional<Proven<Stage>> feed(control::Event event, control::Log& log);
  void route(control::Log& log);
  void confirm(control::Log& log);
  void offer_hooks();
  void build_multicast_tree(osm_mgrp_box_t& box, control::Log& log);

  osm_opensm_t& osm_;
  control::State state_;
  osm_routing_engine* hooks_ = nullptr;  // null unless OpenSM's configuration names this engine
  std::optional<Installed> installed_;
  LaneDelivery delivery_{osm_};
  Alarm heavy_sweep_{osm_, Alarm::Sweep::heavy};
  Alarm routing_{osm_, Alarm::Sweep::routing_only};
  Alarm steady_{osm_, Alarm::Sweep::heavy};
  Watcher watcher_{osm_};
  Stopwatch clock_;
  double pass_began_ = 0;
  bool was_sent_ = false;  // in this pass
  bool warned_of_multicast_ = false;
};

}  // namespace weft::opensm
