#pragma once

// OpenSM's headers, made fit for C++.

// They must find the C library's headers already included, since `delete` is redefined around them.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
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
}
#include <opensm/osm_switch.h>
#include <opensm/osm_version.h>
#undef delete

namespace weft::opensm {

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
