#pragma once

#include <string_view>

#include "pipelines/route.hpp"

namespace weft {

struct PluginOptions {
  RouteRequest request;
  unsigned threads = 0;
  bool keep_tables = false;  // if the engine cannot route; else weave takes over
  bool audit = false;
  std::string save{};                   // a routing folder to write after each sweep
  std::string state{};                  // where the routing is kept for the next start
  std::vector<std::string> warnings{};  // about words that were left to other plugins
  std::optional<double> pause{};        // between stages, in seconds
  double steady = 60;                   // for how many seconds a cable that flaps has to stay up
  std::string drain{};                  // a file
  std::string adopt{};                  // a folder with what the switches held under the old engine
  std::string rollback{};               // a folder with a routing to install in place of Weft's
  std::string metrics{};                // a file
  std::vector<std::string> clashes{};   // about outputs that are left out, since they would replace something
};

// From `event_plugin_options`, which all plugins share. If any word starts with `weft.`, only those are Weft's.
// Otherwise a word is Weft's if it has one of its keys. Throws InputError for a mistake in a word that can be no other
// plugin's: one with the prefix, or, if Weft is `alone`, one whose key is Weft's or a letter off.
PluginOptions parse_options(const char* line, bool alone = true);

// The plugins that OpenSM loads for this `event_plugin_name`. It splits at blanks, and at a comma only after the first.
std::vector<std::string> plugin_names(std::string_view line);

}  // namespace weft
