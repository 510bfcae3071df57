
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include <weft/control.hpp>
#include "formats/fabric/site_files.hpp"
#include "formats/opensm_conf.hpp"
#include "formats/text/scanner.hpp"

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

// Another build of OpenSM may have further engines, and then has their names among its strings.
bool has_engine(const std::string& opensm, std::string_view name) {
  constexpr std::array stock{"minhop", "updn", "dnup",       "file", "ftree",  "lash",
                             "dor",    "nue",  "torus-2QoS", "sssp", "dfsssp", "no_fallback"};
  return std::ranges::count(stock, name) > 0 ||
         read_bytes(opensm).find(fmt::format("{0}{1}{0}", '\0', name)) != std::string::npos;
}

void check_audited_engines(const std::vector<std::string_view>& names, const std::string& opensm,
                           std::vector<Finding>& findings) {
  for (std::string_view name : names) {
    if (name.starts_with("weft")) {
      return findings.push_back(
          {Level::fault,
           "in audit mode the plugin registers no engine, so routing_engine must be one of OpenSM's own"});
    }
    if (!has_engine(opensm, name)) {
      return findings.push_back(
          {Level::fault, fmt::format("{} has no engine {}, and would route with another", opensm, excerpt(name))});
    }
  }
  findings.push_back({Level::ok, fmt::format("audit mode will check {}", names.empty() ? "minhop" : names.front())});
}

void check_engines(const std::vector<std::string_view>& names, std::vector<Finding>& findings) {
  std::vector<std::string> own;
  for (const std::string& engine : engine_names()) own.push_back(engine == "auto" ? "weft" : "weft-" + engine);
  const std::string first = names.empty() ? "minhop" : std::string(names.front());
  if (std::find(own.begin(), own.end(), first) == own.end()) {
    findings.push_back(
        {Level::fault, "routing_engine must start with one of Weft's: " + unknown_choice("engine", first, own)});
  } else if (names.size() != 2 || names[1] != "no_fallback") {
    findings.push_back({Level::fault, fmt::format("write 'routing_engine {},no_fallback': otherwise an unchecked "
                                                  "engine takes over if the plugin fails to load",
                                                  first)});
  } else {
    findings.push_back({Level::ok, "the engine is " + first});
  }
}

// All plugins share these two lines, so a second one silently takes the first one's words away.
void check_repeated_lines(const OpensmConf& settings, std::vector<Finding>& findings) {
  for (const std::string key : {"event_plugin_name", "event_plugin_options"}) {
    if (!settings.lines().contains(key)) continue;
    const auto keys_in = [](const std::string& line) {
      std::vector<std::string> words = plugin_names(line);
      for (std::string& word : words) word = word.substr(0, word.find('='));
      return words;
    };
    const std::vector<OpensmConf::Line>& lines = settings.lines().at(key);
    const std::vector<std::string> kept = keys_in(lines.back().value);
    for (const OpensmConf::Line& line : lines) {
      std::vector<std::string> lost = keys_in(line.value);
      std::erase_if(lost, [&](const std::string& word) { return std::ranges::count(kept, word) > 0; });
      if (lost.empty()) continue;
      findings.push_back({Level::fault, fmt::format("{} on line {} replaces the one on line {}, and so drops {}: put "
                                                    "all on one line",
                                                    key, lines.back().number, line.number, join(lost))});
    }
  }
}

// A routing on one lane leaves the site's own tables in force.
void check_lane_tables(const OpensmConf& settings, std::vector<Finding>& findings) {
  for (const auto& [key, lines] : settings.lines()) {
    if (!key.starts_with("qos_") || !key.ends_with("sl2vl") || settings["qos"] != "TRUE") continue;
    const std::vector<std::string_view> vls = split(lines.back().value, ',');
    std::vector<std::string> discarded;
    for (std::size_t sl = 0; sl < vls.size(); ++sl) {
      if (parse_number(vls[sl]) == drop_vl) discarded.push_back(std::to_string(sl));
    }
    if (discarded.empty()) continue;
    findings.push_back(
        {Level::fault, fmt::format("qos TRUE puts the {} of line {} in force, which discards SL {}: give "
                                   "each SL a VL below 15, or remove that line",
                                   key, lines.back().number, join(discarded))});
  }
}

void check_pause(const OpensmConf& settings, const PluginOptions& options, std::vector<Finding>& findings) {
  const Lifetimes usual;
  const Pause pause =
      pause_between_stages({settings.number("subnet_timeout", usual.subnet_timeout),
                            settings.number("packet_life_time", usual.packet_life_time),
                            settings.number("head_of_queue_lifetime", usual.head_of_queue_lifetime),
                            settings.number("leaf_head_of_queue_lifetime", usual.leaf_head_of_queue_lifetime)},
                           options.pause);
  for (const std::string& why : pause.knowledge.texts(Certainty::unknown))
    findings.push_back(
        {Level::fault, why + ", so no pause between stages is proven long enough: set it to 0x13 or less"});
  for (const std::string& what : pause.knowledge.texts(Certainty::assumed))
    findings.push_back({Level::warning, "updates will assume that " + what});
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
  for (const std::string& clash : options.clashes) findings.push_back({Level::fault, clash});
  if (options.audit) return;
  for (const auto& [key, folder] : {std::pair("adopt: ", options.adopt), {"rollback: ", options.rollback}}) {
    if (folder.empty()) continue;
    note_failure(Level::fault, key, findings, [&, &path = folder, is_rollback = key == std::string_view("rollback: ")] {
      const SavedRouting saved = load_routing(path);
      const Verdict verdict = check(saved.fabric, saved.routing);
      if (verdict.standing() == Standing::unchecked || (is_rollback && !verdict.passes()))
        throw InputError(printable(path) + " does not pass weft check, so the plugin cannot use it");
    });
  }
  if (!options.metrics.empty())
    note_failure(Level::fault, "metrics: ", findings, [&] { require_writable_file(options.metrics); });
  if (options.state.empty()) return;
  // OpenSM runs as root, and its own cache folder is closed to other users.
  const bool is_unknown = geteuid() != 0 && options.state == parse_options("").state;
  note_failure(is_unknown ? Level::warning : Level::fault, is_unknown ? "state, for this user: " : "state: ", findings,
               [&] { require_replaceable(options.state); });
}

void check_files(const OpensmConf& settings, const PluginOptions& options, std::vector<Finding>& findings) {
  const TrafficRequest& traffic = options.request.traffic;
  std::vector<std::pair<std::string, std::string>> files{
      {"drain", options.drain == options.state + "/drain" ? "" : options.drain},
      {"flows", traffic.flows_file},
      {"jobs", traffic.jobs_file},
      {"order", traffic.order_file},
      {"shape", options.request.shape_file}};
  for (const char* key : {"cn_guid_file", "io_guid_file", "guid_routing_order_file"})
    files.emplace_back(key, settings[key]);
  for (const auto& [key, file] : files) {
    if (!file.empty()) note_failure(Level::fault, key + ": ", findings, [&, &path = file] { LineReader::open(path); });
  }
}

void check_site(const OpensmConf& settings, const PluginOptions& options, std::vector<Finding>& findings) {
  const auto is_set = [&](const std::string& name) {
    const std::string value = settings[name];
    return value != "FALSE" && value.find_first_not_of("0x") != std::string::npos;
  };
  SiteSettings site{{}, is_set("sm_sl"), is_set("hop_weights_file")};
#define WEFT_NAME(name) #name,
  for (const char* name : {WEFT_IGNORED_SETTINGS(WEFT_NAME) "dimn_ports_file"}) {
    if (is_set(name)) site.ignored.emplace_back(name);
  }
#undef WEFT_NAME
  for (const auto& [name, lines] : settings.lines()) {
    const bool is_table = name.ends_with("_sl2vl") || name.find("_vlarb_") != std::string::npos;
    site.own_lane_tables =
        site.own_lane_tables || (name.starts_with("qos_") && is_table && !lines.back().value.empty());
  }
  if (site.hop_weights) {
    note_failure(Level::fault, "hop_weights_file: ", findings, [&] {
      LineReader reader = LineReader::open(settings["hop_weights_file"]);
      read_hop_weights(reader);
    });
  }
  const std::string listed = settings["routing_engine"];
  const std::string first = listed.substr(0, listed.find_first_of(", "));
  const std::string engine = first.starts_with("weft-") ? first.substr(std::string_view("weft-").size()) : "auto";
  const EngineOptions& budget = options.request.options;
  const bool sets_lanes = budget.vls > 1 && traits_of(engine).sets_lanes;
  const bool sets_sls = sets_lanes && budget.sls > 1 && engine != "auto" && traits_of(engine).sets_sls;
  for (std::string& warning : site_warnings(site, {engine, sets_sls, sets_lanes, false}))
    findings.push_back({Level::warning, std::move(warning)});
}

}  // namespace

std::vector<Finding> preflight(const std::string& config, const std::string& opensm, std::string plugin) {
  const OpensmConf settings(LineReader::open(config));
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
  check_repeated_lines(settings, findings);
  std::string listed = settings["routing_engine"];
  std::ranges::replace(listed, ' ', ',');
  std::vector<std::string_view> engines = split(listed, ',');
  std::erase(engines, "");
  options.audit ? check_audited_engines(engines, opensm, findings) : check_engines(engines, findings);
  check_folders(options, findings);
  if (options.audit) return findings;
  if (settings["qos"] != "TRUE" && options.request.options.vls > 1)
    findings.push_back({Level::warning, "qos is not TRUE, so unless OpenSM runs with -Q, Weft has one lane"});
  check_files(settings, options, findings);
  check_lane_tables(settings, findings);
  check_pause(settings, options, findings);
  check_site(settings, options, findings);
  return findings;
}

}  // namespace weft
