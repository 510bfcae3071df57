// libFuzzer targets for every parser. $WEFT_FUZZ_TARGET picks one. Any outcome but a result or an InputError is a
// finding.

#include <cstdlib>
#include <functional>
#include <map>

#include <weft/topology.hpp>

#include "fabric/names.hpp"
#include "formats/aicb.hpp"
#include "formats/fabric/fabric_reader.hpp"
#include "formats/fabric/link_list.hpp"
#include "formats/fabric/site_files.hpp"
#include "formats/folder/manifest.hpp"
#include "formats/goal.hpp"
#include "formats/ibdiagnet/ibdiagnet.hpp"
#include "formats/ibdiagnet/telemetry.hpp"
#include "formats/osu.hpp"
#include "formats/tables/table_dump.hpp"
#include "formats/tables/table_files.hpp"
#include "formats/text/line_reader.hpp"
#include "sim/core/parameters.hpp"

namespace weft {
namespace {

using Target = std::function<void(LineReader&, const Fabric&)>;

Target building(Cabling (*read)(LineReader&)) {
  return [read](LineReader& reader, const Fabric&) { build_fabric(read(reader)); };
}

void read_tables(LineReader& reader, const Fabric& fabric) {
  std::vector<std::string> warnings;
  TableDump dump(fabric);
  dump.read(reader, warnings);
  Provenance provenance;
  dump.tables_for(dump.fabric_with_lmc().value_or(fabric), "", provenance);
}

void read_path_sls(LineReader& reader, const Fabric& fabric) {
  Provenance provenance;
  read_psl(reader, fabric, provenance);
}

// The small formats, and the values that users type. The first line says which.
void read_small(LineReader& reader, const Fabric& fabric) {
  const std::string which = reader.next() ? std::string(reader.line()) : "";
  sim::Model model;
  if (which == "classes") read_sl_classes(reader, fabric);
  if (which == "backbone") read_backbone(reader, fabric);
  if (which == "ranks") read_ranks(reader, fabric);
  if (which == "weights") read_hop_weights(reader);
  if (which == "names") read_name_map(reader);
  if (which == "order") read_server_order(reader);
  if (which == "guids") read_guids(reader);
  if (std::vector<std::string> warnings; which == "jobs") read_jobs(reader, fabric, "", warnings);
  if (which == "shape") read_shape_file(reader, fabric);
  if (which == "pairs") read_host_pairs(reader, fabric);
  if (which == "spec" && reader.next()) generate(reader.line(), 64);
  if (which == "hosts" && reader.next()) expand_host_list(reader.line(), 1000);
  if (which != "model") return;
  for (const Assignment& each : read_assignments(reader)) sim::set_parameter(model, fabric, each.key, each.value);
}

const Target& chosen_target() {
  static const std::map<std::string, Target> targets{
      {"net", [](LineReader& reader, const Fabric&) { build_fabric(read_fabric(reader)); }},
      {"port_list", building(read_port_list)},
      {"link_info", building(read_link_info)},
      {"subnet_list", building(read_subnet_list)},
      {"db_csv", building(read_db_csv)},
      {"net_dump", building(read_net_dump)},
      {"cable_list", [](LineReader& reader, const Fabric& fabric) { build_fabric(read_cable_list(reader, &fabric)); }},
      {"graphs", [](LineReader& reader, const Fabric&) { build_fabric(read_fabric(reader)); }},
      {"goal", [](LineReader& reader, const Fabric&) { read_goal(reader); }},
      {"aicb", [](LineReader& reader, const Fabric&) { sim::job_of(read_aicb(reader), 64); }},
      {"osu", [](LineReader& reader, const Fabric&) { read_osu(reader, OsuTest::latency); }},
      {"groups", read_groups},
      {"counters",
       [](LineReader& reader, const Fabric&) {
         Telemetry telemetry;
         read_telemetry(reader, telemetry);
       }},
      {"tables", read_tables},
      {"mcfdbs", read_mcfdbs},
      {"sl2vl", read_sl2vl},
      {"psl", read_path_sls},
      {"small", read_small}};
  const char* name = std::getenv("WEFT_FUZZ_TARGET");
  return targets.at(name == nullptr ? "net" : name);
}

}  // namespace
}  // namespace weft

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const weft::Fabric fabric = weft::build_fabric(weft::generate("mesh:2"));
  weft::LineReader reader = weft::LineReader::from_text("input", std::string(bytes, bytes + size));
  try {
    weft::chosen_target()(reader, fabric);
  } catch (const weft::InputError&) {
    return 0;
  }
  return 0;
}
