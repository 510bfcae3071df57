#include <weft/control.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "formats/text/scanner.hpp"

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
    {"state", "DIR", "where the routing is kept", [](PluginOptions& to, Text, Text text) { to.state = text; }},
    {"pause", "SECONDS", "the wait between two stages",
     [](PluginOptions& to, Text key, Text text) { to.pause = real_number(key, text, 0, 3600); }},
    {"steady", "SECONDS", "how long a cable that flaps stays out of use",
     [](PluginOptions& to, Text key, Text text) { to.steady = real_number(key, text, 0, 86'400); }},
    {"drain", "FILE", "switches and cables to keep out of use",
     [](PluginOptions& to, Text, Text text) { to.drain = text; }},
    {"adopt", "DIR", "the old engine's routing", [](PluginOptions& to, Text, Text text) { to.adopt = text; }},
    {"rollback", "DIR", "a routing to go back to", [](PluginOptions& to, Text, Text text) { to.rollback = text; }},
    {"metrics", "FILE", "a text file for Prometheus", [](PluginOptions& to, Text, Text text) { to.metrics = text; }},
});

std::vector<std::string> option_keys() {
  std::vector<std::string> keys = names_of(own_settings);
  for (const auto& setting : route_settings()) keys.emplace_back(setting.name);
  return keys;
}

void apply_option(Text key, Text value, PluginOptions& options) {
  const std::size_t index = one_of("event_plugin_options key", key, option_keys());
  if (index < own_settings.size()) return own_settings.at(index).apply(options, key, value);
  route_settings()[index - own_settings.size()].apply(options.request, key, value);
}

bool is_nearly_own(Text key) {
  const std::vector<std::string> keys = option_keys();
  return std::any_of(keys.begin(), keys.end(), [&](const std::string& own) {
    return edit_distance(key, own) <= 1 || std::is_permutation(key.begin(), key.end(), own.begin(), own.end());
  });
}

// The routing goes on without such an output, since a subnet must not stay down for it.
void leave_out_clashes(PluginOptions& options) {
  const TrafficRequest& traffic = options.request.traffic;
  std::vector<std::pair<Text, std::string>> taken{{"adopt", options.adopt},
                                                  {"rollback", options.rollback},
                                                  {"drain", options.drain},
                                                  {"flows", traffic.flows_file},
                                                  {"jobs", traffic.jobs_file},
                                                  {"order", traffic.order_file},
                                                  {"shape", options.request.shape_file}};
  const auto claim = [&](Text key, std::string& output, const char* inside = "") {
    if (output.empty()) return;
    const std::filesystem::path path = output + inside;
    const auto clash = std::ranges::find_if(taken, [&](const auto& other) {
      return !other.second.empty() &&
             (is_same_place(path, other.second) ||
              (is_routing_file(path.filename().string()) && is_same_place(path.parent_path(), other.second)));
    });
    if (clash == taken.end()) return void(taken.emplace_back(key, path));
    options.clashes.push_back(fmt::format("{}={} would overwrite what {}= names, so it is NOT written", key,
                                          printable(std::exchange(output, "")), clash->first));
  };
  claim("state", options.state);
  claim("state", options.state, "/stage");
  claim("save", options.save);
  claim("metrics", options.metrics);
}

}  // namespace

PluginOptions parse_options(const char* line, bool alone) {
  constexpr Text prefix = "weft.";
  PluginOptions options;
  const char* cache = std::getenv("OSM_CACHE_DIR");
  options.state = std::string(cache == nullptr || *cache == 0 ? "/var/cache/opensm" : cache) + "/weft";
  std::vector<Text> words;
  for (Scanner rest(line == nullptr ? "" : line); !rest.done();) words.push_back(rest.word());
  const bool prefixed = std::any_of(words.begin(), words.end(), [&](Text word) { return word.starts_with(prefix); });
  for (Text word : words) {
    if (prefixed && !word.starts_with(prefix)) continue;
    if (prefixed) word.remove_prefix(prefix.size());
    const Text key = word.substr(0, word.find('='));
    if (key == word && key != "audit" && !prefixed) continue;
    try {
      apply_option(key, key != word ? word.substr(key.size() + 1) : key == "audit" ? "yes" : "", options);
    } catch (const InputError& error) {
      if (prefixed || (alone && is_nearly_own(key))) throw;
      options.warnings.push_back(fmt::format("the option {} is left to other plugins{}", excerpt(word),
                                             is_nearly_own(key) ? std::string(": ") + error.what() : ""));
    }
  }
  leave_out_clashes(options);
  if (options.drain.empty() && !options.state.empty()) options.drain = options.state + "/drain";
  return options;
}

std::vector<std::string> plugin_names(std::string_view line) {
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(", \t")));
  const std::size_t end = std::min(line.size(), line.find_first_of(", \t"));
  std::vector<std::string> names;
  if (end > 0) names.emplace_back(line.substr(0, end));
  for (Scanner rest(line.substr(std::min(line.size(), end + 1))); !rest.done();) names.emplace_back(rest.word());
  return names;
}

}  // namespace weft
