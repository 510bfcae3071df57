#include <weft/formats.hpp>
#include <weft/topology.hpp>

#include "cli/common.hpp"
#include "report/fabric_report.hpp"
#include "report/html/pages.hpp"
#include "report/text/exports.hpp"
#include "topology/recognise/readings.hpp"

namespace weft::cli {
namespace {

Status run_info(const Arguments& arguments) {
  Fabric fabric = load_fabric(arguments.text("FABRIC"), most_generated_hosts);
  const Shape shape = shape_of(fabric, arguments.text("--shape"));
  if (!arguments.has("--shape")) warn_of_other_readings(fabric, shape, fabric.warnings);
  print_warnings(fabric.warnings);
  if (arguments.text("--export") == "slurm") print_warnings(slurm_warnings(fabric));
  if (arguments.has("--export")) {
    print(one_of("export format", arguments.text("--export"), {"slurm", "dot"}) == 0 ? slurm_topology(fabric, shape)
                                                                                     : graphviz_text(fabric, shape));
  } else {
    const Roles roles = roles_of(fabric, server_rules(route_request(arguments).traffic));
    print(arguments.has("--json") ? fabric_json(fabric, shape, roles) : fabric_text(fabric, shape, roles));
  }
  write_page_if_asked(arguments, [&] { return fabric_page(fabric, shape); });
  return Status::fine;
}

}  // namespace

Command info_command() {
  return {"info",
          "Name a fabric's shape, and list what is missing, slow or miscabled",
          with_server_settings({fabric_option(),
                                {"--export", "slurm|dot", "print Slurm's topology.conf, or a Graphviz graph"},
                                html_option(),
                                {"--shape", "FILE", "states groups or coordinates, where the cabling is ambiguous"}}),
          {"weft info cluster.net", "weft info cluster.net --export slurm > topology.conf",
           "ibnetdiscover | weft info - --json"},
          run_info};
}

}  // namespace weft::cli
