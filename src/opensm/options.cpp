#include "opensm/options.hpp"

#include <algorithm>
#include <array>

#include "formats/scanner.hpp"

namespace weft::opensm {
namespace {

using Text = std::string_view;
constexpr auto own_settings = std::to_array<Setting<PluginOptions>>({
    {"threads", "N", "threads to use",
     [](PluginOptions& to, Text key, Text text) {
       to.threads = static_cast<unsigned>(whole_number(key, text, 1, 4096));
     }},
});

}  // namespace

PluginOptions parse_options(std::string_view text) {
  std::vector<std::string> keys = names_of(own_settings);
  for (const auto& setting : route_settings()) keys.emplace_back(setting.name);
  PluginOptions options;
  for (Scanner words(text); !words.done();) {
    const Text word = words.word();
    const std::size_t equals = word.find('=');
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

}  // namespace weft::opensm
