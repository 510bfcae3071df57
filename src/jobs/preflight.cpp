#include "jobs/preflight.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "formats/line_reader.hpp"
#include "formats/output.hpp"
#include "formats/scanner.hpp"
#include "jobs/plugin_options.hpp"

namespace weft {
namespace {

using Level = Finding::Level;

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

}  // namespace

std::vector<Finding> preflight(const std::string& config, const std::string& opensm, std::string plugin) {
  std::map<std::string, std::string> settings;
  for (LineReader reader = LineReader::open(config); reader.next();) {
    Scanner line(reader.line().substr(0, reader.line().find('#')));
    const std::string key(line.word());
    const std::string_view value = trim(line.rest());
    settings[key] = value == "(null)"                          ? ""
                    : value.size() > 1 && value.front() == '"' ? value.substr(1, value.size() - 2)
                                                               : value;
  }
  if (plugin.empty()) plugin = find_plugin();
  std::vector<Finding> findings{check_versions(opensm, plugin)};
  std::string names = " " + settings["event_plugin_name"] + " ";
  std::replace(names.begin(), names.end(), ',', ' ');
  if (names.find(" weft_opensm ") == std::string::npos)
    findings.push_back({Level::fault, "event_plugin_name does not list weft_opensm"});
  PluginOptions options = parse_options("");
  try {
    options = parse_options(settings["event_plugin_options"].c_str());
  } catch (const InputError& error) {
    findings.push_back({Level::fault, error.what()});
  }
  check_engines(settings["routing_engine"], options, findings);
  if (options.audit) return findings;
  if (settings["qos"] != "TRUE" && options.request.options.vls > 1)
    findings.push_back({Level::warning, "qos is not TRUE, so unless OpenSM runs with -Q, Weft has one lane"});
  const std::string parent = std::filesystem::absolute(options.state).parent_path();
  if (access(parent.c_str(), W_OK) != 0)
    findings.push_back(
        {Level::warning, fmt::format("this user cannot write to {}, where the plugin keeps its SLs", parent)});
  return findings;
}

}  // namespace weft
