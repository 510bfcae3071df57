// From the files that `weft health` is given to what it examines.

#include "diagnose/health.hpp"

#include <fmt/format.h>

#include "fabric/names.hpp"
#include "formats/text/dump_time.hpp"
#include "import/import.hpp"

namespace weft {
namespace {

// The files of a folder or archive that ports and nodes report in, or the one file. `is_named` is for one that has to
// be of that kind.
std::vector<std::string> telemetry_files(const std::string& source, bool is_named) {
  if (!is_folder_or_archive(source)) {
    if (is_named) return {source};
    if (!std::filesystem::is_regular_file(source)) return {};
    LineReader reader = LineReader::open(source);
    return sniff(reader) == FileKind::db_csv ? std::vector{source} : std::vector<std::string>{};
  }
  FilesByKind files = files_by_kind(source);
  std::vector<std::string> paths;
  if (!files[FileKind::db_csv].empty()) paths.push_back(only_file_of(files, {FileKind::db_csv}));
  for (const FileKind kind : {FileKind::counters, FileKind::modules, FileKind::error_rates})
    paths.insert(paths.end(), files[kind].begin(), files[kind].end());
  if (paths.empty() && is_named) throw InputError(printable(source) + ": no file in it holds counters");
  return paths;
}

// It has the time of its first file.
Telemetry load_telemetry(const std::vector<std::string>& paths) {
  Telemetry telemetry;
  for (const std::string& path : paths) {
    // ibdiagnet's .pm repeats what its .db_csv has, or is left from an earlier run.
    if (path.ends_with(".pm") && paths.front().ends_with(".db_csv") && !telemetry.totals.empty()) continue;
    LineReader reader = LineReader::open(path);
    read_telemetry(reader, telemetry);
    if (!telemetry.time) telemetry.time = stated_time(path);
  }
  return telemetry;
}

// The plan says where the nodes stand.
void take_places(const Fabric& plan, Fabric& fabric) {
  std::unordered_map<Guid, const Node*> planned;
  for (const Node& node : plan.nodes) planned[node.guid] = &node;
  for (Node& node : fabric.nodes) {
    if (planned.contains(node.guid))
      std::tie(node.rack, node.height) = std::pair(planned[node.guid]->rack, planned[node.guid]->height);
  }
}

Diagnosis examine_dump(const std::string& source, const HealthRequest& request, const std::vector<std::string>& files,
                       const Telemetry& now, const Telemetry* earlier) {
  const bool has_tables = holds_routing(source);
  SavedRouting saved = has_tables ? load_routing(source) : SavedRouting{load_routable_fabric(source), {}};
  Fabric& fabric = saved.fabric;
  if (!request.node_name_map.empty()) apply_node_name_map(fabric, request.node_name_map);
  if (const std::string days = different_days(files); !days.empty()) add_once(fabric.warnings, days);
  const std::optional<Fabric> plan =
      request.plan.empty() ? std::nullopt : std::optional(load_plan(request.plan, fabric));
  if (plan) {
    take_places(*plan, fabric);
    for (const std::string& warning : plan->warnings) add_once(fabric.warnings, warning);
  }
  Evidence evidence{now, earlier, has_tables ? &saved.routing : nullptr, plan ? &*plan : nullptr};
  for (const auto& server :
       request.job.hosts.empty() ? Servers{} : select_servers(fabric, request.job.hosts, request.job.adapters))
    evidence.job.insert(evidence.job.end(), server.begin(), server.end());
  return examine_health(std::move(fabric), evidence);
}

Diagnosis examine_one(const HealthRequest& request) {
  std::vector<std::string> files =
      request.counters.empty() ? telemetry_files(request.source, false) : std::vector<std::string>{};
  for (const std::string& source : request.counters) {
    for (const std::string& file : telemetry_files(source, true)) files.push_back(file);
  }
  const Telemetry now = load_telemetry(files);
  if (request.since.empty()) return examine_dump(request.source, request, files, now, nullptr);
  const Telemetry earlier = load_telemetry(telemetry_files(request.since, true));
  if (!earlier.has_counters())
    throw InputError(printable(request.since) + ": the older dump has no counters, so nothing can be compared with it");
  return examine_dump(request.source, request, files, now, &earlier);
}

// By the time in its files, or else in its name. The same dump may be there twice, as a link to the newest is.
std::map<DumpTime, std::string> dated_dumps(const HealthRequest& request, std::vector<std::string>& warnings) {
  const auto time_of = [](const std::string& source) -> std::optional<DumpTime> {
    const std::vector<std::string> files = telemetry_files(source, false);
    const std::optional<DumpTime> stated = stated_time(files.empty() ? source : files.front());
    return stated ? stated : time_in(std::filesystem::path(source).filename().string());
  };
  std::set<std::string> entries;
  for (const auto& entry : std::filesystem::directory_iterator(request.history)) {
    if (!entry.path().filename().string().starts_with('.')) entries.insert(entry.path());
  }
  std::map<DumpTime, std::string> dumps;
  for (const std::string& entry : entries) {
    std::optional<DumpTime> time;
    try {
      time = time_of(entry);
    } catch (const InputError&) {
      // It fails again when its turn comes.
      time = time_in(std::filesystem::path(entry).filename().string());
    }
    time ? void(dumps.emplace(*time, entry))
         : warnings.push_back(printable(entry) + ": left out, since neither its files nor its name have a date");
  }
  if (!request.source.empty()) {
    const DumpTime time =
        time_of(request.source).value_or(std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
    dumps.erase(dumps.lower_bound(time), dumps.end());
    dumps[time] = request.source;
  }
  if (dumps.empty())
    throw InputError(printable(request.history) + ": it holds no dump with a date, such as a folder 2026-03-01");
  return dumps;
}

// Only two dumps are held at a time.
Diagnosis examine_history(const HealthRequest& request) {
  if (!request.since.empty() || !request.counters.empty())
    throw InputError("--history does not go with --since or --counters");
  std::vector<std::string> warnings;
  const std::map<DumpTime, std::string> dumps = dated_dumps(request, warnings);
  History history;
  std::optional<Telemetry> earlier;
  Diagnosis diagnosis;
  for (std::size_t done = 0; const auto& [time, source] : dumps) {
    try {
      const std::vector<std::string> files = telemetry_files(source, false);
      Telemetry now = load_telemetry(files);
      now.time = time;
      diagnosis = examine_dump(source, request, files, now, earlier ? &*earlier : nullptr);
      history.follow(time, diagnosis);
      if (now.has_counters()) earlier = std::move(now);
    } catch (const InputError& error) {
      if (time == dumps.rbegin()->first) throw;
      warnings.push_back(fmt::format("left out the dump of {}: {}", day_text(time), error.what()));
    }
    if (request.progress) request.progress(++done, dumps.size());
  }
  // What nobody has looked at is not fixed.
  if (diagnosis.has_counters == false)
    std::erase_if(diagnosis.fixed, [](const Fault& fault) { return !fault.counter.empty(); });
  diagnosis.fabric.warnings.insert(diagnosis.fabric.warnings.begin(), warnings.begin(), warnings.end());
  return diagnosis;
}

}  // namespace

Diagnosis diagnose_health(const HealthRequest& request) {
  if (request.source.empty() && request.history.empty()) throw InputError("give a SOURCE or --history; see --help");
  Diagnosis diagnosis = request.history.empty() ? examine_one(request) : examine_history(request);
  if (!request.known.empty()) accept_known_faults(request.known, diagnosis);
  return diagnosis;
}

}  // namespace weft
