#include "jobs/plugin_options.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "formats/scanner.hpp"

namespace weft {
namespace {

using Text = std::string_view;
constexpr auto own_settings = std::to_array<Setting<PluginOptions>>({
    {"threads", "N", "threads to use",
     [](PluginOptions& to, Text key, Text text) {
       to.threads = static_cast<unsigned>(whole_number(key, text, 1, 4096));
     }},
    {"fallback", "weave|keep", "what happens if the engine cannot route",
     [](PluginOptions& to, Text key, Text text) {
       to.keep_tables = one_of(key, text, {"weave", "keep"}) == 1;
     }},
    {"audit", "yes|no", "register no engine, and check OpenSM's own",
     [](PluginOptions& to, Text key, Text text) { to.audit = yes_or_no(key, text); }},
    {"save", "DIR", "write a routing folder after each sweep",
     [](PluginOptions& to, Text, Text text) { to.save = text; }},
    {"state", "DIR", "where the SLs are kept", [](PluginOptions& to, Text, Text text) { to.state = text; }},
});

}  // namespace

PluginOptions parse_options(const char* line) {
  std::vector<std::string> keys = names_of(own_settings);
  for (const auto& setting : route_settings()) keys.emplace_back(setting.name);
  PluginOptions options;
  const char* cache = std::getenv("OSM_CACHE_DIR");
  options.state = std::string(cache == nullptr || *cache == 0 ? "/var/cache/opensm" : cache) + "/weft";
  for (Scanner words(line == nullptr ? "" : line); !words.done();) {
    const Text word = words.word();
    const std::size_t equals = word.find('=');
    options.audit = options.audit || word == "audit";
    if (equals == Text::npos) continue;
    const Text key = word.substr(0, equals);
    const std::size_t index = one_of("event_plugin_options key", key, keys);
    if (index < own_settings.size()) {
      own_settings.at(index).apply(options, key, word.substr(equals + 1));
    } else {
      route_settings()[index - own_settings.size()].apply(options.request, key, word.substr(equals + 1));
    }
  }
  return options;
}

}  // namespace weft
