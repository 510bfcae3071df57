#include "pipelines/diagnosis.hpp"

#include <fmt/format.h>

#include "pipelines/dump_folder.hpp"
#include "support/text.hpp"

namespace weft {
namespace {

std::vector<EndpointId> endpoints_named(const Fabric& fabric, const std::string& name) {
  std::vector<EndpointId> found;
  try {
    for (const std::vector<EndpointId>& server : HostIndex(fabric).servers_named(name))
      found.insert(found.end(), server.begin(), server.end());
  } catch (const InputError& no_host) {
    try {
      found.push_back(fabric.switches[switch_named(fabric, name)].self);
    } catch (const InputError&) {
      throw no_host;
    }
  }
  return found;
}

}  // namespace

SavedRouting routing_or_stand_in(const std::string& source) {
  if (holds_routing(source)) return load_routing(source);
  SavedRouting saved{load_routable_fabric(source), {}};
  saved.routing = route_and_check(saved.fabric, {.needs_loads = false}).routing;
  saved.fabric.warnings.push_back(printable(source) +
                                  " has no forwarding tables, so Weft's own routes stand in for them; " +
                                  std::string(how_ibdiagnet_writes_tables));
  return saved;
}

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

std::vector<Path> paths_between(const Fabric& fabric, const Routing& routing, const std::string& source,
                                const std::string& destination) {
  constexpr std::size_t most_pairs = 64;
  const std::vector<EndpointId> sources = endpoints_named(fabric, source);
  const std::vector<EndpointId> destinations = endpoints_named(fabric, destination);
  std::vector<std::pair<EndpointId, EndpointId>> pairs;
  for (std::size_t i = 0; i < sources.size() && pairs.size() <= most_pairs; ++i) {
    for (std::size_t j = 0; j < destinations.size(); ++j) {
      if ((i == j || sources.size() != destinations.size()) && sources[i] != destinations[j])
        pairs.emplace_back(sources[i], destinations[j]);
    }
  }
  if (pairs.empty()) throw InputError("the source and the destination are the same");
  if (pairs.size() > most_pairs)
    throw InputError(fmt::format("{} and {} stand for more than the limit of {} pairs", excerpt(source),
                                 excerpt(destination), most_pairs));
  const Loads loads = check(fabric, routing).loads;
  std::vector<Path> paths;
  for (const auto& [one, other] : pairs) {
    paths.push_back(path_between(fabric, routing, loads, one, other));
    paths.push_back(path_between(fabric, routing, loads, other, one));
  }
  return paths;
}

}  // namespace weft
