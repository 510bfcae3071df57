#include "common.hpp"

namespace weft::cli {
namespace {

Status run_info(const Arguments& arguments) {
  const Survey found = survey(named(arguments, load_fabric(arguments.text("FABRIC"), most_generated_hosts)),
                              arguments.text("--shape"), server_rules(route_request(arguments).traffic));
  Document document = document_of(found);
  std::optional<std::string> instead;
  if (arguments.has("--export")) instead = exported(arguments.text("--export"), found, document.warnings);
  present(arguments, document, instead);
  return settle_findings(arguments, found.faults);
}

}  // namespace

Command info_command() {
  return {"info",
          "Name a fabric's shape, and list what is missing, slow or miscabled",
          with_finding_options(with_server_settings(
              {fabric_option(),
               {"--export", "slurm|slurm-block|cables|dot",
                "print Slurm's topology.conf as a tree or as blocks, a CSV of the cables, or a Graphviz graph"},
               {"--shape", "FILE", "states groups or coordinates, where the cabling is ambiguous"}})),
          {"weft info cluster.net", "weft info cluster.net --export slurm > topology.conf",
           "ibnetdiscover | weft info - --json"},
          run_info};
}

}  // namespace weft::cli
