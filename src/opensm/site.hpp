#pragma once

// What the site has set in OpenSM's configuration.

#include <weft/control.hpp>

#include "osm.hpp"

namespace weft::opensm {

PluginOptions options_of(const osm_subn_opt_t& settings);
// With all that the state needs to route. Call it with OpenSM's lock.
control::Subnet subnet_for(const control::State& state, osm_subn_t& own, control::Log& log);

// OpenSM logs an error for the word `no_fallback` in its list of engines, although it obeys it. Weft's engines set
// that flag themselves, so this blanks the word out if the list has one of them.
void hide_no_fallback(osm_subn_opt_t& settings, const std::vector<std::string>& own_engines);

}  // namespace weft::opensm
