// The entry points of libweft_opensm.so.

#include <deque>
#include <memory>

#include "router.hpp"
#include "subnet.hpp"

namespace weft::opensm {
namespace {

struct Plugin {
  osm_opensm_t& osm;
  bool audits = false;
  std::deque<Router> routers{};  // OpenSM keeps pointers to them
};

// With headers from another build of OpenSM, these pointers would be read from the wrong places.
bool layout_matches(osm_opensm_t& osm) {
  return osm.subn.p_osm == &osm && osm.sm.p_subn == &osm.subn && osm.sm.p_log == &osm.log && osm.sm.p_lock == &osm.lock;
}

int set_up(osm_routing_engine* hooks, osm_opensm_t* /*osm*/) {
  static_cast<Router*>(hooks->context)->attach(*hooks);
  return 0;
}

void register_engines(osm_opensm_t& osm, Plugin& plugin, control::Log& log) {
  std::vector<std::string> registered;
  for (const std::string& engine : engine_names()) {
    Router& router = plugin.routers.emplace_back(osm, engine);
    const std::string name = router.name();
    const external_routing_engine_module_t module{name.c_str(), set_up, nullptr};
    if (osm_register_external_routing_engine(&osm, &module, &router) == CL_SUCCESS) {
      registered.push_back(name);
    } else {
      log.error("cannot register " + name);
    }
  }
  hide_no_fallback(osm.subn.opt, registered);
}

void* create(osm_opensm_t* osm) {
  if (!layout_matches(*osm)) {
    std::fputs("weft: this plugin was built against the headers of another OpenSM; rebuild it\n", stderr);
    return nullptr;
  }
  // Once an engine is registered the plugin must stay loaded, so a later failure still returns it.
  auto* plugin = new (std::nothrow) Plugin{*osm};
  if (plugin == nullptr) return nullptr;
  guarded(*osm, [&](control::Log&) { plugin->audits = options_of(osm->subn.opt).audit; });
  if (!plugin->audits) guarded(*osm, [&](control::Log& log) { register_engines(*osm, *plugin, log); });
  return plugin;
}

void destroy(void* plugin) { delete static_cast<Plugin*>(plugin); }

// Under `opensm -o`, SUBNET_UP never comes.
void report(void* context, osm_epi_event_id_t event, void* /*data*/) {
  Plugin& plugin = *static_cast<Plugin*>(context);
  guarded(plugin.osm, [&](control::Log& log) {
    if (plugin.audits && (event == OSM_EVENT_ID_UCAST_ROUTING_DONE || event == OSM_EVENT_ID_SUBNET_UP))
      audit(plugin.osm, event == OSM_EVENT_ID_SUBNET_UP, log);
    for (Router& router : plugin.routers) router.report(event, log);
  });
}

}  // namespace
}  // namespace weft::opensm

extern "C" {
[[gnu::visibility("default")]] osm_event_plugin_t osm_event_plugin{OSM_VERSION, weft::opensm::create,
                                                                   weft::opensm::destroy, weft::opensm::report};
}
