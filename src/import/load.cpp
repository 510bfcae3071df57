#include <fmt/core.h>

#include "fabric/lids.hpp"
#include "formats/fabric/fabric_reader.hpp"
#include "formats/text/line_reader.hpp"
#include "import/import.hpp"

namespace weft {

Fabric load_fabric(const std::string& source, std::size_t most_hosts) {
  // A mistyped shape is better explained as a spec than as a missing file.
  const bool like_spec = is_spec(source) || source.find(':') < source.find_first_of("/.");
  std::error_code ignored;
  if (like_spec && !std::filesystem::exists(source, ignored)) {
    Fabric fabric = build_fabric(generate(source, most_hosts));
    fabric.spec = source;
    return fabric;
  }
  if (const std::size_t comma = source.rfind(",p=");
      comma != std::string::npos && !std::filesystem::exists(source, ignored)) {
    const auto hosts = static_cast<std::uint32_t>(whole_number("p", source.substr(comma + 3), 0, highest_port));
    LineReader reader = LineReader::open(source.substr(0, comma));
    return build_fabric(read_graph(reader, hosts));
  }
  const auto of_routing = [&] {
    SavedRouting saved = load_routing(source);
    for (const std::string& warning : saved.routing.provenance.warnings) std::erase(saved.fabric.warnings, warning);
    return std::move(saved.fabric);
  };
  if (is_routing_folder(source)) return of_routing();
  const DumpFiles files = is_folder_or_archive(source) ? with_fabric_in(source, {}) : DumpFiles{source, {}};
  if (!files.tables.empty()) {
    // The other dumps have no LMC, which the tables then show.
    LineReader reader = LineReader::open(files.fabric);
    if (const FileKind kind = sniff(reader); kind != FileKind::db_csv && kind != FileKind::net) return of_routing();
  }
  LineReader reader = LineReader::open(files.fabric);
  return build_fabric(read_fabric(reader));
}

Fabric load_plan(const std::string& source, const Fabric& delivered) {
  std::error_code ignored;
  const bool is_file = source == "-" || (std::filesystem::exists(source, ignored) && !is_folder_or_archive(source));
  if (!is_file) return load_fabric(source, highest_lid);
  LineReader reader = LineReader::open(source);
  return build_fabric(read_fabric(reader, &delivered));
}

Fabric load_routable_fabric(const std::string& source) {
  Fabric fabric = load_fabric(source, highest_lid);
  blaming(printable(source), [&] { require_hosts(fabric); });
  require_lids(fabric);
  return fabric;
}

SavedRouting load_routing(const std::string& folder, bool needs_tables) {
  return is_routing_folder(folder) || !is_folder_or_archive(folder) ? load_routing_folder(folder, needs_tables)
                                                                    : import_routing(with_files_in(folder, {}));
}

SavedRouting load_routing_on(Fabric fabric, const std::string& folder) {
  SavedRouting saved = load_routing(folder);
  if (!is_cabled_alike(fabric, saved.fabric)) {
    throw InputError(
        fmt::format("{} holds the routing of another fabric; give the folder in place of the fabric to use that one",
                    printable(folder)));
  }
  fabric = with_lids_of(std::move(fabric), saved.fabric);
  learn_from(saved.fabric, fabric);
  for (const std::string& warning : saved.routing.provenance.warnings) add_once(fabric.warnings, warning);
  return {std::move(fabric), std::move(saved.routing)};
}

FoundRouting load_with_dumps(const std::string& source, DumpFiles files) {
  const bool has_dumps = !files.is_empty();
  if (has_dumps && is_routing_folder(source)) {
    FoundRouting found{load_routing_folder(source)};
    found.deviation = read_back(files, found.saved);
    return found;
  }
  if (is_folder_or_archive(source) && !is_routing_folder(source)) return {import_routing(with_files_in(source, files))};
  if (!has_dumps && !std::filesystem::is_regular_file(source)) return {load_routing(source)};
  if (files.tables.empty())
    throw InputError("to check a fabric, give its forwarding tables with --lfts; to route it, use weft route");
  files.fabric = source;
  return {import_routing(files)};
}

}  // namespace weft
