#pragma once

#include <optional>
#include <string>

#include <weft/pipelines.hpp>

#include "opensm/lane_delivery.hpp"
#include "opensm/metrics.hpp"
#include "opensm/pace.hpp"
#include "opensm/rollout.hpp"

namespace weft::opensm {

// One of Weft's engines as OpenSM sees it. OpenSM holds its lock exclusively while `route` runs, and shared while its
// worker threads ask for SLs, so the installed stage needs no lock of its own. All else happens on the thread that
// sweeps.
class Router {
 public:
  Router(osm_opensm_t& osm, std::string engine)
      : osm_(osm), engine_(std::move(engine)), finder_(osm, engine_), rollout_(osm), pace_(osm), delivery_(osm) {}

  // `weft` for auto, else `weft-` and the engine's name.
  std::string name() const { return engine_ == "auto" ? "weft" : "weft-" + engine_; }
  void attach(osm_routing_engine& hooks);
  void report(osm_epi_event_id_t event);

 private:
  const Installed& installed() const { return *rollout_.installed(); }
  // OpenSM's convention: 0 if the tables are filled, and below 0 if not.
  int route() noexcept;
  void advance();
  void replan();
  bool must_wait();
  void log_site_warnings();
  void offer_hooks();
  void build_multicast_tree(osm_mgrp_box_t& box);
  // These come once the tables are sent, so that neither a disk nor a figure holds them up.
  void confirm();
  void end_pass(bool had_errors);
  void count_load();
  void announce();
  void save();

  osm_opensm_t& osm_;
  std::string engine_;
  osm_routing_engine* hooks_ = nullptr;  // null unless OpenSM's configuration names this engine
  PluginOptions options_;
  GoalFinder finder_;
  Rollout rollout_;
  Pace pace_;
  LaneDelivery delivery_;
  Metrics metrics_;
  bool is_unread_ = true;  // this subnet manager has just started, or another has been master
  bool is_heavy_sweep_ = false;
  bool owes_routing_ = true;         // for the last discovery, or in place of a provisional one
  bool was_sent_ = false;            // in this pass
  bool is_current_ = false;          // the goal was proven for this fabric, and not just kept
  bool has_set_lanes_ = false;       // so the switches may still hold VLs of Weft's
  bool trees_may_be_stale_ = false;  // the switches may hold multicast entries that are not on the backbone
  bool trees_change_ = false;        // and the switches have not acknowledged the new ones
  unsigned failed_sweeps_ = 0;       // since then
  bool warned_of_multicast_ = false;
  bool load_is_known_ = false;
  std::vector<std::string> site_warnings_;  // as last logged
  std::vector<std::string> pullable_;       // the same
};

}  // namespace weft::opensm
