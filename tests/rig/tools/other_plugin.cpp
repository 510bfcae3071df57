// A second OpenSM plugin, with an option of its own. `narrow=PORT` shows that port of every switch to OpenSM with a
// VLCap of one VL, which ibsim cannot. While OpenSM's folder has a file `gate`, each routing pass ends by making the
// file `waiting`, and goes on once that is gone.

#include <unistd.h>

#include <cstdio>

#include "opensm/osm.hpp"

namespace {

void report(void* context, osm_epi_event_id_t event, void* /*data*/) {
  if (event == OSM_EVENT_ID_UCAST_ROUTING_DONE && access("gate", F_OK) == 0) {
    std::fclose(std::fopen("waiting", "w"));
    while (access("waiting", F_OK) == 0) usleep(2000);
  }
  const osm_subn_t& subnet = static_cast<osm_opensm_t*>(context)->subn;
  const char* option = std::strstr(subnet.opt.event_plugin_options, "narrow=");
  if (event != OSM_EVENT_ID_HEAVY_SWEEP_DONE || option == nullptr) return;
  for (osm_switch_t* each : weft::opensm::items_of<osm_switch_t>(subnet.sw_guid_tbl)) {
    // The upper four bits.
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): a test writes it
    std::uint8_t& cap = osm_node_get_physp_ptr(each->p_node, std::atoi(std::strchr(option, '=') + 1))->port_info.vl_cap;
    cap = (cap & 0x0fU) | 0x10U;
  }
}

}  // namespace

extern "C" {
[[gnu::visibility("default")]] osm_event_plugin_t osm_event_plugin{
    OSM_VERSION, [](osm_opensm_t* osm) -> void* { return osm; }, [](void*) {}, report};
}
