#pragma once

// OpenSM's headers, made fit for C++.

// They must find the C library's headers already included, since `delete` is redefined around them.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

// Without this first, everything compiles but OpenSM's structs get the wrong layout.
#include <opensm/osm_config.h>

#define delete delete_fn  // NOLINT: one struct has a member of that name
#include <opensm/osm_event_plugin.h>
#include <opensm/osm_multicast.h>
#include <opensm/osm_opensm.h>
#include <opensm/osm_partition.h>
extern "C" {
#include <opensm/osm_qos_policy.h>  // it alone does not say so itself
// OpenSM exports these, and no header declares them.
int wait_for_pending_transactions(osm_stats_t* stats);
int osm_mcast_mgr_process(osm_sm_t* sm, boolean_t config_all);
}
#include <opensm/osm_switch.h>
#include <opensm/osm_ucast_cache.h>
#include <opensm/osm_version.h>
#undef delete

namespace weft::opensm {

using Lock = std::unique_ptr<cl_plock_t, void (*)(cl_plock_t*)>;

inline Lock lock_shared(osm_opensm_t& osm) {
  cl_plock_acquire(&osm.lock);
  return {&osm.lock, [](cl_plock_t* lock) { cl_plock_release(lock); }};
}

inline Lock lock_exclusively(osm_opensm_t& osm) {
  cl_plock_excl_acquire(&osm.lock);
  return {&osm.lock, [](cl_plock_t* lock) { cl_plock_release(lock); }};
}

// Inside a callback for which OpenSM holds its lock exclusively.
inline Lock unlock_meanwhile(osm_opensm_t& osm) {
  cl_plock_release(&osm.lock);
  return {&osm.lock, [](cl_plock_t* lock) { cl_plock_excl_acquire(lock); }};
}

// The items of one of OpenSM's maps. Each starts with its map node.
template <class Item>
std::vector<Item*> items_of(const cl_qmap_t& map) {
  std::vector<Item*> items;
  for (cl_map_item_t* item = cl_qmap_head(&map); item != cl_qmap_end(&map); item = cl_qmap_next(item)) {
    items.push_back(reinterpret_cast<Item*>(item));
  }
  return items;
}

}  // namespace weft::opensm
