// All that the plugin reads from disk and writes to it.

#include <fmt/format.h>

#include <weft/threads.hpp>

#include "formats/fabric/site_files.hpp"
#include "report/metrics.hpp"
#include "report/phrases.hpp"

namespace weft::control {
namespace {

std::string stage_folder(const PluginOptions& options) { return options.state + "/stage"; }
std::string rebalance_file(const PluginOptions& options) { return options.state + "/rebalance"; }

std::vector<std::string> read_drain_list(const std::string& file) {
  std::vector<std::string> names;
  if (file.empty() || !std::filesystem::exists(file)) return names;
  for (LineReader reader = LineReader::open(file); reader.next();) {
    std::string_view line = reader.line();
    if (line.size() > 1 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, line.size() - 2);
    if (!line.empty() && !reader.line().starts_with('#')) names.emplace_back(line);
  }
  return names;
}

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

// In the text format of Prometheus.
void write_metrics(Output& out, const State& state) {
  const Rollout& rollout = state.rollout;
  const bool is_current = state.goal && state.goal->is_current;
  Metrics metrics;
  const Verdict verdict = is_current ? state.goal->checked.verdict : Verdict{};
  metrics.declare("verdict", "1 if it is proven for today's fabric, else 0.");
  for (const auto& [name, holds] : {std::pair("deadlock_free", verdict.deadlock_free()),
                                    {"reply_safe", verdict.reply_safe()},
                                    {"sl0_safe", verdict.sl0_safe()},
                                    {"mixed_sl_safe", verdict.mixed_sl_safe()},
                                    {"deadlock_free_all_lids", verdict.deadlock_free_all_lids()},
                                    {"multicast_safe", verdict.multicast == MulticastVerdict::safe},
                                    {"transition_safe", is_current && rollout.is_proven}}) {
    metrics.sample({{"name", name}}, holds ? 1 : 0);
  }
  metrics.gauge("acknowledged", state.is_unread || state.pace.is_unsettled ? 0 : 1,
                "1 if the switches have acknowledged all that they were sent.");
  metrics.gauge("stage", rollout.stages - rollout.ahead.size(),
                "The stage of the last update that the switches were sent.");
  metrics.gauge("stages", rollout.stages, "The stages that it has.");
  const std::uint64_t lost = verdict.reach.unreachable_pairs() + (rollout.sent ? rollout.sent->waiting_pairs : 0);
  metrics.gauge("lost_pairs", verdict.finished.routing() ? static_cast<double>(lost) : std::nan(""),
                "Pairs of hosts that this stage does not deliver; NaN if the last routing failed.");
  metrics.gauge("drained_cables", is_current ? state.goal->checked.routing.provenance.drained.size() : 0,
                "Cables that are kept out of use.");
  const bool has_loads = state.goal && state.goal->loads;
  metrics.gauge("max_load", has_loads ? state.goal->loads->max_load : 0,
                "Routes between hosts on the busiest channel, at the last stage.");
  metrics.gauge("load_bound", has_loads ? state.goal->loads->load_bound : 0,
                "No routing of this fabric has a lower max_load.");
  metrics.gauge("last_routing_timestamp_seconds", state.routed_at, "When the last routing was computed.");
  metrics.gauge("last_routing_duration_seconds", state.routing_seconds, "How long it took, with its check and plan.");
  out.write(metrics.text());
}

void save_state(State& state, Log& log) {
  Goal& goal = *state.goal;
  const PluginOptions& options = state.options;
  goal.is_saved = log.guard([&] {
    if (std::exchange(state.has_rebalanced, false)) std::filesystem::remove(rebalance_file(options));
    if (!goal.is_saved)
      save_routing_folder(options.state, prove(goal.fabric, goal.checked.routing), "", Storage::compact);
    if (state.rollout.ahead.empty()) return remove_routing_folder(stage_folder(options));
    save_routing_folder(stage_folder(options), state.rollout.sent->stage, "", Storage::compact);
  });
  if (!goal.is_saved) log.error("the state is not saved, so routes and SLs may change when OpenSM restarts");
}

void save_checked(const std::string& folder, const Assessment& assessment, Log& log) {
  save_as_found(folder, assessment.fabric, assessment.checked.routing, to_json(document_of(assessment)));
  log.info("saved the routing in " + printable(folder));
}

}  // namespace

void read_site_files(const State& state, const OpenSmFiles& files, Subnet& subnet, Log& log) {
  PluginOptions& options = subnet.options;
  const std::string weights = apply_hop_weights(files.hop_weights, subnet.fabric, log);
  subnet.stated =
      fmt::format("weights={} servers={}", weights, apply_server_files(files, options.request.traffic, log));
  if (!log.guard([&] { subnet.drain = read_drain_list(options.drain); }))
    log.error("draining what the file listed when it was last read");
  std::error_code absent;
  subnet.rebalances = !options.state.empty() && std::filesystem::exists(rebalance_file(options), absent);
  if (!options.rollback.empty()) log.guard([&] { subnet.rollback = load_routing(options.rollback); });
  if (!options.adopt.empty()) subnet.adopted = [folder = options.adopt] { return load_routing(folder); };
  // A goal that could not be saved is newer than the folder.
  if (!state.is_unread || (state.goal && !state.goal->is_saved) || options.state.empty() ||
      !is_routing_folder(options.state))
    return;
  const auto load_state = [&] {
    subnet.saved_goal = load_routing_folder(options.state, false);
    if (!is_routing_folder(stage_folder(options))) return;
    subnet.saved_stage = subnet.saved_goal;  // stands in if the stage cannot be read
    subnet.saved_stage = load_routing_folder(stage_folder(options));
  };
  if (!log.guard(load_state)) log.error("the saved state cannot be read, so SLs MAY CHANGE for open connections");
}

void write_files(State& state, Log& log) {
  const PluginOptions& options = state.options;
  const bool is_current = state.goal && state.goal->is_current;
  with_threads(options.threads, [&] {
    if (is_current && !options.state.empty()) save_state(state, log);
    if (!options.metrics.empty())
      log.guard([&] { replace_file(options.metrics, [&](Output& out) { write_metrics(out, state); }); });
    if (is_current && !options.save.empty() && state.rollout.ahead.empty())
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
