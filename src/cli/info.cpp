#include "cli/common.hpp"
#include "fabric/spec.hpp"
#include "jobs/load.hpp"
#include "report/fabric_report.hpp"

namespace weft::cli {
namespace {

Status run_info(const Arguments& arguments) {
  const Fabric fabric = load_fabric(arguments.text("FABRIC"), most_generated_hosts);
  const Shape shape = shape_of(fabric, arguments.text("--shape"));
  print_warnings(fabric.warnings);
  print(arguments.has("--json") ? fabric_json(fabric, shape) : fabric_text(fabric, shape));
  return Status::fine;
}

}  // namespace

Command info_command() {
  return {"info",
          "Name a fabric's shape, and list what is missing, slow or miscabled",
          {fabric_option(), {"--shape", "FILE", "states groups or coordinates, where the cabling is ambiguous"}},
          {"weft info cluster.net", "ibnetdiscover | weft info - --json"},
          run_info};
}

}  // namespace weft::cli
