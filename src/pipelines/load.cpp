#include <filesystem>

#include <weft/formats.hpp>
#include <weft/topology.hpp>

#include "formats/fabric/fabric_reader.hpp"
#include "pipelines/dump_folder.hpp"
#include "support/setting.hpp"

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
  DumpFiles files{source, {}};
  if (is_folder_or_archive(source) && !is_routing_folder(source)) files = with_any_files_in(source, {});
  // Most dumps have no LMC, which the tables then show. Those of ibdiagnet have it.
  if (is_routing_folder(source) || (!files.tables.empty() && !files.may_adapt)) {
    SavedRouting saved = load_routing(source);
    for (const std::string& warning : saved.routing.provenance.warnings) std::erase(saved.fabric.warnings, warning);
    return std::move(saved.fabric);
  }
  LineReader reader = LineReader::open(files.fabric);
  return build_fabric(read_fabric(reader));
}

Fabric load_routable_fabric(const std::string& source) {
  Fabric fabric = load_fabric(source, highest_lid);
  require_lids(fabric);
  return fabric;
}

}  // namespace weft
