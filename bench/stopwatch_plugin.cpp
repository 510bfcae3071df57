// An OpenSM plugin that logs how long the first routing engine takes, from the start of its first callback to the end
// of its second, and how much OpenSM's peak memory grows meanwhile.

#include <sys/resource.h>

#include <weft/basics.hpp>
#include "opensm/osm.hpp"

namespace {

struct Timing {
  osm_opensm_t* osm = nullptr;
  osm_routing_engine engine{};
  weft::Stopwatch stopwatch;
  long kilobytes_before = 0;
};
Timing timing;  // the wrapped callbacks have no room for a second context

long peak_kilobytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

int start(void* context) {
  timing.kilobytes_before = peak_kilobytes();
  timing.stopwatch = {};
  return timing.engine.build_lid_matrices == nullptr ? 1 : timing.engine.build_lid_matrices(context);
}

int stop(void* context) {
  const int status = timing.engine.ucast_build_fwd_tables(context);
  osm_log(&timing.osm->log, OSM_LOG_INFO, "stopwatch: %f %ld status %d\n", timing.stopwatch.seconds(),
          peak_kilobytes() - timing.kilobytes_before, status);
  return status;
}

void report(void* /*plugin*/, osm_epi_event_id_t event, void* /*data*/) {
  osm_routing_engine* engine = timing.osm->routing_engine_list;
  if (event != OSM_EVENT_ID_HEAVY_SWEEP_DONE || engine == nullptr || engine->build_lid_matrices == start) return;
  timing.engine = *engine;
  engine->build_lid_matrices = start;
  engine->ucast_build_fwd_tables = stop;
}

}  // namespace

extern "C" {
[[gnu::visibility("default")]] osm_event_plugin_t osm_event_plugin{
    OSM_VERSION, [](osm_opensm_t* osm) -> void* { return timing.osm = osm; }, [](void*) {}, report};
}
