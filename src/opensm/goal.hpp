#pragma once

// The routing that the subnet should get, from its cabling and all that the site has asked for.

#include <weft/pipelines.hpp>

#include "opensm/alarm.hpp"
#include "opensm/flaps.hpp"
#include "pipelines/plugin_options.hpp"
#include "support/stopwatch.hpp"

namespace weft::opensm {

struct Goal {
  Fabric fabric;
  CheckedRouting checked;
  std::vector<ChannelId> inactive{};   // they come up at the end of this sweep
  std::vector<std::string> drained{};  // what the drain file names, as far as that is granted
  bool is_rollback = false;
  bool is_provisional = false;  // routed in haste, to bring the subnet up
  std::optional<RouteRequest> repaired_by{};
};

class GoalFinder {
 public:
  GoalFinder(osm_opensm_t& osm, std::string engine)
      : osm_(osm), engine_(std::move(engine)), steadied_(osm, Alarm::Sweep::heavy) {}

  // `last` may be null. Call it with OpenSM's lock. Throws unless it has a proven routing.
  Goal find(const PluginOptions& options, const Goal* last);

 private:
  void add_drains(const PluginOptions& options, const Goal& goal, RouteRequest& request);

  osm_opensm_t& osm_;
  std::string engine_;
  Flaps flaps_;
  Alarm steadied_;
  Stopwatch clock_;
  std::vector<std::string> drain_list_;  // as last read
};

}  // namespace weft::opensm
