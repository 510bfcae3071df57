
#include <fmt/format.h>

#include "diagnose/health.hpp"
#include "fabric/names.hpp"
#include "import/import.hpp"
#include "topology/recognise/readings.hpp"

namespace weft {
namespace {

// Those of a folder's or an archive's dumps, or of one file. None if the source holds only cabling.
Counters load_counters(const std::string& source, bool required) {
  std::vector<std::string> paths;
  if (is_folder_or_archive(source)) {
    FilesByKind files = files_by_kind(source);
    paths = files[FileKind::counters];
    if (!files[FileKind::db_csv].empty()) paths.insert(paths.begin(), only_file_of(files, {FileKind::db_csv}));
  } else if (required) {
    paths = {source};
  } else if (std::filesystem::is_regular_file(source)) {
    if (LineReader reader = LineReader::open(source); sniff(reader) == FileKind::db_csv) paths = {source};
  }
  if (paths.empty() && required) throw InputError(printable(source) + ": no file in it holds counters");
  Counters all;
  for (const std::string& path : paths) {
    LineReader reader = LineReader::open(path);
    append_counters(all, read_counters(reader));
  }
  return all;
}

}  // namespace

SavedRouting routing_or_stand_in(const std::string& source) {
  if (holds_routing(source)) return load_routing(source);
  SavedRouting saved{load_routable_fabric(source), {}};
  saved.routing = route_and_check(saved.fabric, {}).routing;
  saved.fabric.warnings.push_back(printable(source) +
                                  " has no forwarding tables, so Weft's own routes stand in for them; " +
                                  std::string(how_ibdiagnet_writes_tables));
  return saved;
}

Survey survey(Fabric fabric, const std::string& shape_file, const ServerRules& rules) {
  Shape shape = shape_of(fabric, shape_file);
  if (shape_file.empty()) warn_of_other_readings(fabric, shape, fabric.warnings);
  Roles roles = roles_of(fabric, rules);
  Faults faults = cabling_faults(fabric, shape, roles);
  return {std::move(fabric), std::move(shape), std::move(roles), std::move(faults)};
}

Diagnosis diagnose_health(SavedRouting saved, const HealthRequest& request) {
  Fabric& fabric = saved.fabric;
  Evidence evidence{request.counters.empty() ? load_counters(request.source, false) : Counters{}};
  for (const std::string& file : request.counters) append_counters(evidence.counters, load_counters(file, true));
  if (!request.since.empty()) evidence.earlier = load_counters(request.since, true);
  evidence.reach = check(fabric, saved.routing).reach;
  for (const auto& server :
       request.job.hosts.empty() ? Servers{} : select_servers(fabric, request.job.hosts, request.job.adapters))
    evidence.job.insert(evidence.job.end(), server.begin(), server.end());
  Faults faults = health_faults(fabric, saved.routing, evidence, fabric.warnings);
  return {std::move(fabric), std::move(faults),
          !evidence.counters.totals.empty() || evidence.counters.leaves_out_zeros};
}

Diagnosis diff_fabrics(const Fabric& before, Fabric now) {
  Faults faults = differences(before, now);
  now.warnings.insert(now.warnings.begin(), before.warnings.begin(), before.warnings.end());
  return {std::move(now), std::move(faults)};
}

RoutingDiff diff_routings(SavedRouting before, SavedRouting after) {
  RoutingDiff diff{assess_saved(std::move(before)), {}, {}};
  diff.after = assess_cutover(diff.before, std::move(after));
  diff.faults = differences(diff.before.fabric, diff.after.fabric);
  return diff;
}

}  // namespace weft
