#pragma once

#include <string_view>

#include "jobs/route.hpp"

namespace weft::opensm {

struct PluginOptions {
  RouteRequest request;
  unsigned threads = 0;
};

// From `event_plugin_options`. All plugins share that line, so words without `=` are taken to be another's.
// Throws InputError for an unknown key or a bad value.
PluginOptions parse_options(std::string_view text);

}  // namespace weft::opensm
