// All that the plugin reads from disk and writes to it.

#include <fmt/format.h>

#include <weft/threads.hpp>

#include "control/rollout.hpp"
#include "formats/fabric/site_files.hpp"
#include "report/phrases.hpp"

namespace weft::control {
namespace {

// Returns a text that changes when the weights do.
std::string apply_hop_weights(const std::string& file, Fabric& fabric, Log& log) {
  std::string lines;
  const auto apply = [&] {
    LineReader reader = LineReader::open(file);
    const std::vector<HopWeight> weights = read_hop_weights(reader);
    set_hop_weights(fabric, weights);
    for (const auto& [guid, port, weight] : weights) lines += fmt::format("{} {} {}\n", guid, port, weight);
  };
  if (!file.empty() && !log.guard(apply)) log.error("routing without the hop_weights_file");
  return lines.empty() ? lines : digest(lines);
}

// Returns a digest of all that the site has stated about its servers, which is empty if that is nothing.
std::string apply_server_files(const OpenSmFiles& files, TrafficRequest& traffic, Log& log) {
  ServerRules& rules = traffic.servers;
  std::string stated = traffic.for_collectives ? rules.pattern : "all-pairs";
  for (const auto& each : {std::pair(files.compute_guids, &rules.compute_guids),
                           {files.storage_guids, &rules.storage_guids},
                           {files.order_guids, &rules.order_guids}}) {
    if (each.first.empty()) continue;
    const auto read = [&] {
      LineReader reader = LineReader::open(each.first);
      *each.second = read_guids(reader);
    };
    if (!log.guard(read)) log.error("routing without " + each.first);
    for (Guid guid : *each.second) stated += fmt::format(" {}", guid);
    stated += '\n';
  }
  log.guard([&] { stated += join(server_rules(traffic).order); });
  return stated.empty() ? stated : digest(stated);
}

void save_state(State& state, Log& log) {
  Goal& goal = *state.goal;
  const PluginOptions& options = state.options;
  goal.is_saved = log.guard([&] {
    if (std::exchange(state.has_rebalanced, false)) std::filesystem::remove(rebalance_file(options.state));
    if (!goal.is_saved)
      save_routing_folder(options.state, prove(goal.fabric, goal.checked.routing), "", Storage::compact);
    if (state.rollout.is_at_goal()) return remove_routing_folder(stage_folder(options.state));
    save_routing_folder(stage_folder(options.state), state.rollout.sent->stage, "", Storage::compact);
  });
  if (!goal.is_saved) log.error("the state is not saved, so routes and SLs may change when OpenSM restarts");
}

void save_checked(const std::string& folder, const Assessment& assessment, Log& log) {
  save_as_found(folder, assessment.fabric, assessment.checked.routing, to_json(document_of(assessment)));
  log.info("saved the routing in " + printable(folder));
}

}  // namespace

std::string drain_name(std::string_view line) {
  if (line.starts_with('#')) return "";
  return std::string(line.size() > 1 && line.starts_with('"') && line.ends_with('"') ? line.substr(1, line.size() - 2)
                                                                                     : line);
}

std::vector<std::string> read_drain_list(const std::string& file) {
  std::vector<std::string> names;
  if (file.empty() || !std::filesystem::exists(file)) return names;
  for (LineReader reader = LineReader::open(file); reader.next();) names.push_back(drain_name(reader.line()));
  std::erase(names, "");
  return names;
}

void FileWatch::reset(const PluginOptions& options) {
  options_ = options;
  read_ = seen_ = stamp();
  std::error_code absent;
  had_rebalance_file_ = std::filesystem::exists(rebalance_file(options_.state), absent);
}

std::string FileWatch::stamp() const {
  std::string stamp;
  std::error_code absent;
  for (const std::string& file :
       {options_.drain, options_.request.traffic.jobs_file, options_.request.traffic.flows_file})
    stamp += fmt::format("{} {} ", std::filesystem::last_write_time(file, absent).time_since_epoch().count(),
                         std::filesystem::file_size(file, absent));
  return stamp;
}

bool FileWatch::has_news() {
  const std::string before = std::exchange(seen_, stamp());
  const bool have_changed = seen_ == before && std::exchange(read_, seen_) != seen_;
  if (options_.state.empty()) return have_changed;
  std::error_code absent;
  std::filesystem::last_write_time(status_file(options_.state), std::filesystem::file_time_type::clock::now(), absent);
  const bool rebalances = std::filesystem::exists(rebalance_file(options_.state), absent);
  return (!std::exchange(had_rebalance_file_, rebalances) && rebalances) || have_changed;
}

void read_site_files(const State& state, const OpenSmFiles& files, Subnet& subnet, Log& log) {
  PluginOptions& options = subnet.options;
  const std::string weights = apply_hop_weights(files.hop_weights, subnet.fabric, log);
  subnet.stated =
      fmt::format("weights={} servers={}", weights, apply_server_files(files, options.request.traffic, log));
  if (!log.guard([&] { subnet.drain = read_drain_list(options.drain); }))
    log.error("draining what the file listed when it was last read");
  std::error_code absent;
  subnet.rebalances = !options.state.empty() && std::filesystem::exists(rebalance_file(options.state), absent);
  if (!options.rollback.empty()) log.guard([&] { subnet.rollback = load_routing(options.rollback); });
  if (!options.adopt.empty()) subnet.adopted = [folder = options.adopt] { return load_routing(folder); };
  // A goal that could not be saved is newer than the folder.
  if (!state.is_unread || (state.goal && !state.goal->is_saved) || options.state.empty() ||
      !is_routing_folder(options.state))
    return;
  const auto load_state = [&] {
    subnet.saved_goal = load_routing_folder(options.state, false);
    if (!is_routing_folder(stage_folder(options.state))) return;
    subnet.saved_stage = subnet.saved_goal;  // stands in if the stage cannot be read
    subnet.saved_stage = load_routing_folder(stage_folder(options.state));
  };
  if (!log.guard(load_state)) log.error("the saved state cannot be read, so SLs MAY CHANGE for open connections");
}

void write_files(State& state, Log& log) {
  const PluginOptions& options = state.options;
  const bool is_current = state.goal && state.goal->is_current;
  with_threads(options.threads, [&] {
    // Whoever sees the request to rebalance gone must see the update that it has begun.
    if (!options.state.empty()) {
      log.guard([&] {
        std::filesystem::create_directories(options.state);
        replace_file(status_file(options.state), [&](Output& out) { write_status(out, state); });
      });
    }
    if (is_current && !options.state.empty()) save_state(state, log);
    if (!options.metrics.empty())
      log.guard([&] { replace_file(options.metrics, [&](Output& out) { write_metrics(out, state); }); });
    if (is_current && !options.save.empty() && state.rollout.is_at_goal())
      log.guard([&] {
        save_checked(options.save, assess_saved({state.goal->fabric, state.goal->checked.routing}), log);
      });
  });
}

void audit(SavedRouting held, const PluginOptions& options, Log& log) {
  for (const std::string& clash : options.clashes) log.error(clash);
  with_threads(options.threads, [&] {
    const Fabric& fabric = held.fabric;
    Verdict verdict = check(fabric, held.routing);
    const CheckedRouting checked{std::move(held.routing), std::move(verdict)};
    const LogLine::Level level = checked.verdict.passes() ? LogLine::Level::info : LogLine::Level::error;
    for (const std::string& warning : all_warnings(fabric, checked)) log.info("audit: " + warning);
    const WorstLoop loop = worst_loop(checked.verdict);
    for (const LoopStep& each : loop.steps)
      log.lines.push_back({level, fmt::format("audit: loop that breaks {}: {}", loop.verdict, describe(fabric, each))});
    log.lines.push_back(
        {level, fmt::format("audit of {}: {}; {}; max_load {}", engine_summary(checked), headline(checked.verdict),
                            verdict_list(checked.verdict), loads_of(fabric, checked.routing).max_load)});
    if (!options.save.empty()) save_checked(options.save, assess(fabric, checked), log);
  });
}

}  // namespace weft::control
