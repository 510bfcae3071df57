#include "pipelines/preflight.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include <weft/formats.hpp>

#include "formats/fabric/hop_weights.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/output.hpp"
#include "formats/text/scanner.hpp"
#include "pipelines/plugin_options.hpp"
#include "pipelines/site_settings.hpp"

namespace weft {
namespace {

using Level = Finding::Level;
using Configuration = std::map<std::string, std::string>;

// OpenSM compares these strings, and skips a plugin whose own differs.
std::string version_in(const std::string& path) {
  const std::string bytes = read_bytes(path);
  for (std::size_t at = bytes.find("OpenSM "); at != std::string::npos; at = bytes.find("OpenSM ", at + 1)) {
    if (std::isdigit(static_cast<unsigned char>(bytes[at + 7])) != 0)
      return printable(
          bytes.substr(at, std::min<std::size_t>(64, bytes.find_first_of(std::string("\0\n", 2), at) - at)));
  }
  return "no OpenSM version";
}

std::string find_plugin() {
  const char* from_environment = std::getenv("LD_LIBRARY_PATH");
  const std::string folders =
      fmt::format("{}:" WEFT_LOADER_FOLDERS, from_environment == nullptr ? "" : from_environment);
  for (std::string_view folder : split(folders, ':')) {
    std::string path = fmt::format("{}/libweft_opensm.so", folder);
    if (!folder.empty() && access(path.c_str(), R_OK) == 0) return path;
  }
  return "";
}

Finding check_versions(const std::string& opensm, const std::string& plugin) {
  if (plugin.empty()) return {Level::fault, "libweft_opensm.so is not on the loader's path, so OpenSM cannot load it"};
  const std::string wanted = version_in(opensm);
  const std::string built = version_in(plugin);
  if (wanted == built && built.starts_with("OpenSM"))
    return {Level::ok, fmt::format("{} is built for {}, as installed", plugin, built)};
  return {Level::fault, fmt::format("{} is built for {}, and {} is {}: build it against that version's headers", plugin,
                                    built, opensm, wanted)};
}

void check_engines(const std::string& listed, const PluginOptions& options, std::vector<Finding>& findings) {
  const std::vector<std::string_view> names = split(listed, ',');
  std::vector<std::string> own;
  for (const std::string& engine : engine_names()) own.push_back(engine == "auto" ? "weft" : "weft-" + engine);
  const std::string first = names.empty() ? "minhop" : std::string(names.front());
  if (options.audit) {
    findings.push_back(
        first.starts_with("weft")
            ? Finding{Level::fault,
                      "in audit mode the plugin registers no engine, so routing_engine must be one of OpenSM's own"}
            : Finding{Level::ok, "audit mode will check " + first});
  } else if (std::find(own.begin(), own.end(), first) == own.end()) {
    findings.push_back(
        {Level::fault, "routing_engine must start with one of Weft's: " + unknown_choice("engine", first, own)});
  } else if (names.size() != 2 || names[1] != "no_fallback") {
    findings.push_back(
        {Level::warning,
         fmt::format(
             "write 'routing_engine {},no_fallback': otherwise another engine takes over if the plugin fails to load",
             first)});
  } else {
    findings.push_back({Level::ok, "the engine is " + first});
  }
}

Configuration read_configuration(const std::string& path) {
  Configuration settings;
  for (LineReader reader = LineReader::open(path); reader.next();) {
    Scanner line(reader.line().substr(0, reader.line().find('#')));
    const std::string key(line.word());
    const std::string_view value = trim(line.rest());
    settings[key] = value == "(null)"                          ? ""
                    : value.size() > 1 && value.front() == '"' ? value.substr(1, value.size() - 2)
                                                               : value;
  }
  return settings;
}

template <class Check>
void note_failure(Level level, const std::string& what, std::vector<Finding>& findings, Check check) {
  try {
    check();
  } catch (const InputError& error) {
    findings.push_back({level, what + error.what()});
  }
}

void check_folders(const PluginOptions& options, std::vector<Finding>& findings) {
  if (!options.save.empty()) note_failure(Level::fault, "save: ", findings, [&] { require_replaceable(options.save); });
  if (options.audit) return;
  // OpenSM runs as root, and its own cache folder is closed to other users.
  const bool is_unknown = geteuid() != 0 && options.state == parse_options("").state;
  note_failure(is_unknown ? Level::warning : Level::fault, is_unknown ? "state, for this user: " : "state: ", findings,
               [&] { require_replaceable(options.state); });
  if (options.save == options.state) findings.push_back({Level::fault, "save and state must be different folders"});
}

void check_site(Configuration& settings, const PluginOptions& options, std::vector<Finding>& findings) {
  const auto is_set = [&](const std::string& name) {
    const std::string& value = settings[name];
    return value != "FALSE" && value.find_first_not_of("0x") != std::string::npos;
  };
  SiteSettings site{{}, is_set("sm_sl"), is_set("hop_weights_file")};
#define WEFT_NAME(name) #name,
  for (const char* name : {WEFT_IGNORED_SETTINGS(WEFT_NAME) "dimn_ports_file"}) {
    if (is_set(name)) site.ignored.emplace_back(name);
  }
#undef WEFT_NAME
  for (const auto& [name, value] : settings) {
    const bool is_table = name.ends_with("_sl2vl") || name.find("_vlarb_") != std::string::npos;
    site.own_lane_tables = site.own_lane_tables || (name.starts_with("qos_") && is_table && !value.empty());
  }
  if (site.hop_weights) {
    note_failure(Level::fault, "hop_weights_file: ", findings, [&] {
      LineReader reader = LineReader::open(settings["hop_weights_file"]);
      read_hop_weights(reader);
    });
  }
  const std::string& listed = settings["routing_engine"];
  const std::string first = listed.substr(0, listed.find_first_of(", "));
  const std::string engine = first.starts_with("weft-") ? first.substr(std::string_view("weft-").size()) : "auto";
  const EngineOptions& budget = options.request.options;
  const bool sets_lanes = budget.vls > 1 && traits_of(engine).sets_lanes;
  const bool sets_sls = sets_lanes && budget.sls > 1 && traits_of(engine).sets_sls;
  for (std::string& warning : site_warnings(site, {engine, sets_sls, sets_lanes, false}))
    findings.push_back({Level::warning, std::move(warning)});
}

}  // namespace

std::vector<Finding> preflight(const std::string& config, const std::string& opensm, std::string plugin) {
  Configuration settings = read_configuration(config);
  if (plugin.empty()) plugin = find_plugin();
  std::vector<Finding> findings{check_versions(opensm, plugin)};
  const std::vector<std::string> names = plugin_names(settings["event_plugin_name"]);
  if (std::find(names.begin(), names.end(), "weft_opensm") == names.end()) {
    findings.push_back({Level::fault, settings["event_plugin_name"].find(',') == std::string::npos
                                          ? "event_plugin_name does not list weft_opensm"
                                          : "event_plugin_name does not list weft_opensm as OpenSM reads it: it splits "
                                            "only at the first comma, so put blanks between the names"});
  }
  PluginOptions options = parse_options("");
  note_failure(Level::fault, "", findings,
               [&] { options = parse_options(settings["event_plugin_options"].c_str(), names.size() <= 1); });
  for (const std::string& warning : options.warnings) findings.push_back({Level::warning, warning});
  check_engines(settings["routing_engine"], options, findings);
  check_folders(options, findings);
  if (options.audit) return findings;
  if (settings["qos"] != "TRUE" && options.request.options.vls > 1)
    findings.push_back({Level::warning, "qos is not TRUE, so unless OpenSM runs with -Q, Weft has one lane"});
  check_site(settings, options, findings);
  return findings;
}

}  // namespace weft
