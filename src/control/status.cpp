// How commands talk to the plugin: it writes its status into the state folder, and they write the files that it
// watches.

#include <fmt/format.h>
#include <sys/file.h>

#include <thread>

#include "change/change.hpp"
#include "control/rollout.hpp"
#include "fabric/names.hpp"
#include "formats/opensm_conf.hpp"
#include "report/details.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

// Calls `visit(key, field)` for all that is stored.
template <class Status, class Visit>
void each_field(Status& status, Visit visit) {
  visit("verdict", status.verdict);
  visit("engine", status.engine);
  visit("fabric", status.fabric);
  visit("routed_at", status.routed_at);
  visit("update", status.update);
  visit("stage", status.stage);
  visit("stages", status.stages);
  visit("settled", status.is_settled);
  visit("lost_pairs", status.lost_pairs);
  visit("silent_switches", status.silent);
  visit("drain_file", status.drain_file);
  visit("listed", status.listed);
  visit("drained", status.drained);
  visit("pullable", status.pullable);
  visit("flapping", status.flapping);
  visit("rollback", status.rollback);
}

Json status_json(const PluginStatus& status) {
  Json json;
  each_field(status, [&](const char* key, const auto& field) { json[key] = field; });
  return json;
}

bool has(const Names& names, const std::string& name) { return std::ranges::count(names, name) > 0; }

PluginStatus await(const std::string& folder, const std::function<bool(const PluginStatus&)>& is_done) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    const PluginStatus status = plugin_status(folder);
    if (is_done(status)) return status;
    if (!status.is_running)
      throw Refusal("the plugin is not running as master, so the request waits for its next start");
    if (status.verdict.empty()) throw Refusal("the plugin cannot route, so the request waits; see OpenSM's log");
  }
}

// Two commands at once must not lose a line.
void edit_drain_file(const PluginStatus& status, const std::function<void(Names& lines)>& edit) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock(std::fopen((status.folder + "/drain.lock").c_str(), "ae"),
                                                             std::fclose);
  if (!lock || flock(fileno(lock.get()), LOCK_EX) != 0)
    throw InputError(fmt::format("cannot write into {}: run this as OpenSM's user", printable(status.folder)));
  Names lines;
  if (fs::exists(status.drain_file)) {
    for (LineReader reader = LineReader::open(status.drain_file); reader.next();) lines.emplace_back(reader.line());
  }
  edit(lines);
  replace_file(status.drain_file, [&](Output& out) {
    for (const std::string& line : lines) out.write(line + '\n');
  });
}

void add_lines(const std::string& folder, const Names& names, Names& lines) {
  const Fabric fabric = load_routing_folder(folder, false).fabric;
  Names wanted;
  for (const std::string& line : lines) wanted.push_back(control::drain_name(line));
  for (const std::string& name : names) {
    require_drainable(fabric, wanted, name);
    if (has(wanted, name)) continue;
    wanted.push_back(name);
    lines.push_back(control::drain_name(name) == name && trim(name) == name ? name : '"' + name + '"');
  }
}

void remove_lines(const Names& names, Names& lines) {
  for (const std::string& name : names) {
    if (std::erase_if(lines, [&](const std::string& line) { return control::drain_name(line) == name; }) == 0)
      throw InputError(fmt::format("{} is not in the drain file; weft status lists what is", excerpt(name)));
  }
}

std::string status_headline(const PluginStatus& status) {
  if (!status.is_running) return "NOT RUNNING: no master has the plugin on this state folder, and what follows is old";
  if (status.verdict.empty()) return "NO ROUTING for today's fabric: see OpenSM's log";
  if (!status.silent.empty())
    return fmt::format("WAITING for {} to answer", counted(status.silent.size(), "switch", "switches"));
  if (!status.is_settled) return fmt::format("UPDATING: the switches hold stage {} of {}", status.stage, status.stages);
  if (status.wanted != status.listed || status.is_to_rebalance) return "REQUESTED: the plugin has yet to notice";
  return "SETTLED: the switches hold the proven routing";
}

Section drains_section(const PluginStatus& status) {
  Section section{"Out of use", {"name", "state"}, Section::Form::list};
  section.text_columns = 2;
  for (const std::string& name : status.wanted) {
    section.add({printable(name), !has(status.listed, name)    ? "requested"
                                  : has(status.pullable, name) ? "drained, and can be pulled"
                                  : has(status.drained, name)  ? "being drained"
                                                              : "NOT drained: it is absent, or OpenSM's log says why"});
  }
  for (const std::string& name : status.flapping) section.add({name, "flapping"});
  return section;
}

}  // namespace

void control::write_status(Output& out, const State& state) {
  const Rollout& rollout = state.rollout;
  PluginStatus status{.routed_at = state.routed_at,
                      .update = rollout.summary,
                      .stage = rollout.stages - rollout.ahead.size(),
                      .stages = rollout.stages,
                      .is_settled = rollout.is_at_goal() && !state.owes_routing && !state.doubts.any(),
                      .lost_pairs = lost_pairs(state),
                      .drain_file = fs::absolute(state.options.drain).string(),
                      .listed = state.drain_list,
                      .pullable = state.pullable,
                      .flapping = state.flapping,
                      .rollback = std::array{"", "in force", "refused"}.at(static_cast<std::size_t>(state.rollback))};
  if (state.goal && state.goal->is_current) {
    const Fabric& fabric = state.goal->fabric;
    std::tie(status.verdict, status.engine, status.fabric, status.drained) =
        std::tuple(headline(state.goal->checked.verdict), engine_summary(state.goal->checked), fabric_counts(fabric),
                   state.goal->drained);
    for (SwitchId at : fabric.switches.ids()) {
      if (state.doubts.about(fabric.node(at).guid)) status.silent.push_back(describe(fabric, at));
    }
  }
  out.write(json_text(status_json(status)));
}

std::string state_folder(const std::string& config) {
  if (config.empty()) return parse_options("").state;
  const OpensmConf settings(LineReader::open(config));
  return parse_options(settings["event_plugin_options"].c_str(),
                       plugin_names(settings["event_plugin_name"]).size() <= 1)
      .state;
}

PluginStatus plugin_status(const std::string& folder) {
  // The plugin marks its status twice a second.
  constexpr std::chrono::seconds longest_silence(5);
  const std::string file = control::status_file(folder);
  if (!fs::exists(file))
    throw InputError(
        fmt::format("no plugin has written its status into {}; name its state folder with --state", printable(folder)));
  PluginStatus status{folder, fs::file_time_type::clock::now() - fs::last_write_time(file) < longest_silence};
  status.is_to_rebalance = fs::exists(control::rebalance_file(folder));
  try {
    const Json json = Json::parse(read_bytes(file));
    each_field(status, [&](const char* key, auto& field) { json.at(key).get_to(field); });
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{}: {}", printable(file), error.what()));
  }
  status.wanted = control::read_drain_list(status.drain_file);
  return status;
}

PluginStatus request_drain(const std::string& folder, const Names& names, bool undoes, bool waits) {
  const PluginStatus before = plugin_status(folder);
  if (before.rollback == "in force") throw Refusal("nothing can be drained while a rollback is in force");
  edit_drain_file(before, [&](Names& lines) { undoes ? remove_lines(names, lines) : add_lines(folder, names, lines); });
  const PluginStatus status = await(folder, [&](const PluginStatus& now) {
    return !waits || (now.is_settled && now.listed == now.wanted && now.pullable == now.drained);
  });
  for (const std::string& name : names) {
    if (waits && !undoes && !has(status.pullable, name))
      throw Refusal(fmt::format("{} is NOT drained; OpenSM's log says why", excerpt(name)));
  }
  return status;
}

PluginStatus request_rebalance(const std::string& folder, bool waits) {
  if (plugin_status(folder).rollback == "in force")
    throw Refusal("nothing can be rebalanced while a rollback is in force");
  replace_file(control::rebalance_file(folder), [](Output&) {});
  return await(folder, [&](const PluginStatus& now) { return !waits || (!now.is_to_rebalance && now.is_settled); });
}

Document document_of(const PluginStatus& status) {
  const bool is_well = status.is_running && !status.verdict.empty() && status.silent.empty();
  Document document{status_headline(status),
                    !is_well            ? Mood::bad
                    : status.is_settled ? Mood::good
                                        : Mood::warn,
                    is_well};
  document.facts = {{"routing", status.verdict},
                    {"fabric", status.fabric},
                    {"engine", status.engine},
                    {"routed", status.routed_at == 0
                                   ? ""
                                   : fmt::format("{} s ago", grouped(static_cast<std::uint64_t>(std::max<std::int64_t>(
                                                                 0, std::time(nullptr) - status.routed_at))))},
                    {"last update", status.update},
                    {"lost pairs", status.lost_pairs == 0 ? "" : grouped(status.lost_pairs)},
                    {"silent", join(status.silent)},
                    {"rollback", status.rollback}};
  std::erase_if(document.facts, [](const auto& fact) { return fact.second.empty(); });
  document.add(drains_section(status));
  return with_details(std::move(document), [&] {
    Json json{{"running", status.is_running}, {"wanted", status.wanted}};
    json.update(status_json(status));
    return json;
  });
}

}  // namespace weft
