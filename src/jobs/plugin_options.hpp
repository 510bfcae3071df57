#pragma once

#include <string_view>

#include "jobs/route.hpp"

namespace weft {

struct PluginOptions {
  RouteRequest request;
  unsigned threads = 0;
  bool keep_tables = false;  // if the engine cannot route; else weave takes over
  bool audit = false;
  std::string save{};   // a routing folder to write after each sweep
  std::string state{};  // where the SLs are kept for the next start
};

// From `event_plugin_options`. All plugins share that line, so words without `=` are taken to be another's, except
// `audit`. Throws InputError for an unknown key or a bad value.
PluginOptions parse_options(const char* line);

}  // namespace weft
