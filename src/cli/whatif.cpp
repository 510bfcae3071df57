#include "common.hpp"

namespace weft::cli {
namespace {

Status run_whatif(const Arguments& arguments) {
  WhatIfRequest request{arguments.all("--fail"),  arguments.has("--each-link"), arguments.has("--each-switch"),
                        route_request(arguments), arguments.has("--engine"),    arguments.has("--vls")};
  request.route.engine = engine_names()[one_of("engine", arguments.text("--engine", "auto"), engine_names())];
  check_save_options(arguments);
  const std::string source = arguments.text("SOURCE");
  SavedRouting saved = holds_routing(source) ? load_routing(source) : SavedRouting{load_routable_fabric(source), {}};
  const WhatIf whatif = try_failures(named(arguments, std::move(saved)), request, progress_of("failure"));
  if (arguments.has("--output")) save_own(arguments, after_the_worst(whatif));
  return present(arguments, document_of(whatif));
}

}  // namespace

Command whatif_command() {
  return {"whatif",
          "Show what failures would cost: hosts cut off, entries changed and bandwidth lost, worst first",
          with_route_settings({{"SOURCE", "", "a fabric dump, a spec, or a routing folder", Option::Count::required},
                               {"--each-link", "", "each cable between switches in turn (the default)"},
                               {"--each-switch", "", "each switch in turn"},
                               {"--fail", "NAME[:PORT]",
                                "a switch, by name, LID, GUID or pattern, or the cable in one of its ports; all that "
                                "are given fail together",
                                Option::Count::repeated},
                               {"-o,--output", "DIR",
                                "save the fabric and its routing after the failure, or after the worst of several"},
                               compact_option(),
                               {"--engine", "NAME", join(engine_names()) + " (default auto)"}}),
          {"weft whatif routing --each-switch", "weft whatif torus:6x6 --fail s0-0:2 s3-3"},
          run_whatif};
}

}  // namespace weft::cli
