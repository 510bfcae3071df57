#pragma once

// Settings of OpenSM's that only its own engines read, for the plugin's log and for preflight.

#include <string>
#include <string_view>
#include <vector>

namespace weft {

// X(its name in opensm.conf), which is also its field in OpenSM's options. Each is off, 0 or empty by default.
#define WEFT_IGNORED_SETTINGS(X)   \
  X(root_guid_file)                \
  X(ids_guid_file)                 \
  X(guid_routing_order_no_scatter) \
  X(port_prof_ignore_file)         \
  X(port_profile_switch_nodes)     \
  X(port_search_ordering_file)     \
  X(lid_matrix_dump_file)          \
  X(lfts_file)                     \
  X(port_shifting)                 \
  X(scatter_ports)                 \
  X(connect_roots)                 \
  X(max_reverse_hops)              \
  X(avoid_throttled_links) X(do_mesh_analysis) X(lash_start_vl) X(quasi_ftree_indexing) X(use_ucast_cache)

// Those that only some routings ignore.
struct SiteSettings {
  std::vector<std::string> ignored{};  // of the list above, as far as they are set
  bool sm_sl = false;
  bool hop_weights = false;
  bool own_lane_tables = false;  // any qos_sl2vl or qos_vlarb setting
};

// What is or may be true of the routing.
struct RoutingTraits {
  std::string_view engine;
  bool sets_sls;
  bool sets_lanes;
  bool is_certain;  // else it depends on the fabric
};

// A sentence for each setting that has no effect, and for each kind of query that gets an unsafe or no answer.
std::vector<std::string> site_warnings(const SiteSettings& settings, const RoutingTraits& routing);

}  // namespace weft
