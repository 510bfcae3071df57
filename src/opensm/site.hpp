#pragma once

// What the site has set in OpenSM's configuration.

#include "opensm/osm.hpp"
#include "pipelines/plugin_options.hpp"
#include "pipelines/site_settings.hpp"

namespace weft::opensm {

PluginOptions options_of(const osm_subn_opt_t& settings);
SiteSettings site_of(const osm_subn_opt_t& settings);

// Sets the weights of the hop_weights_file, and returns a text that changes when they do. A bad file is logged and
// left out, since it must not keep the subnet down.
std::string apply_hop_weights(osm_opensm_t& osm, Fabric& fabric);

// OpenSM logs an error for the word `no_fallback` in its list of engines, although it obeys it. Weft's engines set
// that flag themselves, so this blanks the word out if the list has one of them.
void hide_no_fallback(osm_subn_opt_t& settings, const std::vector<std::string>& own_engines);

// Reads OpenSM's three lists of GUIDs into the request, as far as they can be read. Returns a digest of all that the
// site has stated about its servers, which is empty if that is nothing.
std::string apply_server_files(osm_opensm_t& osm, TrafficRequest& traffic);

}  // namespace weft::opensm
