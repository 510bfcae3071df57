#include <weft/formats.hpp>
#include <weft/topology.hpp>

#include "cli/common.hpp"
#include "diagnose/patterns.hpp"
#include "report/fabric_report.hpp"
#include "report/html/pages.hpp"
#include "report/text/exports.hpp"
#include "topology/recognise/readings.hpp"

namespace weft::cli {
namespace {

std::string exported(const std::string& format, const Fabric& fabric, const Shape& shape, const Roles& roles) {
  one_of("export format", format, {"slurm", "slurm-block", "cables", "dot"});
  if (format == "cables") return cables_csv(fabric);
  if (format == "dot") return graphviz_text(fabric, shape);
  print_warnings(slurm_warnings(fabric));
  return format == "slurm" ? slurm_topology(fabric, shape, roles) : slurm_blocks(fabric, shape, roles);
}

Status run_info(const Arguments& arguments) {
  Fabric fabric = named(arguments, load_fabric(arguments.text("FABRIC"), most_generated_hosts));
  const Shape shape = shape_of(fabric, arguments.text("--shape"));
  if (!arguments.has("--shape")) warn_of_other_readings(fabric, shape, fabric.warnings);
  print_warnings(fabric.warnings);
  const Roles roles = roles_of(fabric, server_rules(route_request(arguments).traffic));
  print(arguments.has("--export") ? exported(arguments.text("--export"), fabric, shape, roles)
        : arguments.has("--json") ? fabric_json(fabric, shape, roles)
                                  : fabric_text(fabric, shape, roles));
  write_page_if_asked(arguments, [&] { return fabric_page(fabric, shape, roles); });
  return arguments.has("--csv") || arguments.has("--strict")
             ? settle_findings(arguments, cabling_faults(fabric, shape, roles))
             : Status::fine;
}

}  // namespace

Command info_command() {
  return {"info",
          "Name a fabric's shape, and list what is missing, slow or miscabled",
          with_finding_options(with_server_settings(
              {fabric_option(),
               {"--export", "slurm|slurm-block|cables|dot",
                "print Slurm's topology.conf as a tree or as blocks, a CSV of the cables, or a Graphviz graph"},
               html_option(),
               {"--shape", "FILE", "states groups or coordinates, where the cabling is ambiguous"}})),
          {"weft info cluster.net", "weft info cluster.net --export slurm > topology.conf",
           "ibnetdiscover | weft info - --json"},
          run_info};
}

}  // namespace weft::cli
