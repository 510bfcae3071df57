#include <algorithm>
#include <filesystem>

#include <weft/formats.hpp>

#include "cli/common.hpp"
#include "report/html/pages.hpp"
#include "report/whatif_report.hpp"

namespace weft::cli {
namespace {

Status run_whatif(const Arguments& arguments) {
  RouteRequest request = route_request(arguments);
  request.engine = engine_names()[one_of("engine", arguments.text("--engine", "auto"), engine_names())];
  check_save_options(arguments);
  const std::string source = arguments.text("SOURCE");
  Assessment base = holds_routing(source) ? assess_saved(named(arguments, load_routing(source)))
                                          : Assessment{named(arguments, load_routable_fabric(source)), {}};
  std::vector<Failure> failures;
  for (const std::string& name : arguments.all("--fail")) {
    failures.resize(1);
    for (SwitchPort place : switch_ports_named(base.fabric, name)) failures[0].push_back(place);
  }
  const auto add = [&](const std::vector<Failure>& more) { failures.insert(failures.end(), more.begin(), more.end()); };
  if (arguments.has("--each-link") || (failures.empty() && !arguments.has("--each-switch")))
    add(each_link(base.fabric));
  if (arguments.has("--each-switch")) add(each_switch(base.fabric));

  const Routing& saved = base.checked.routing;
  if (!saved.tables.empty()) {
    request = request_to_keep(base.fabric, saved, request);
    request.engine = arguments.text("--engine", request.engine);
    if (!arguments.has("--vls"))
      request.options.vls = saved.lanes.is_single_lane() ? 1 : std::max(request.options.vls, saved.lanes.vl_span());
    if (saved.backbone.empty())
      base.fabric.warnings.emplace_back(
          "this routing is not Weft's, and cannot be repaired. All figures compare Weft's routing of the whole fabric "
          "with its repairs");
  }
  print_warnings(base.fabric.warnings);
  const WhatIf whatif =
      try_failures(std::move(base.fabric), std::move(base.checked), request, failures, progress_of("failure", false));
  if (arguments.has("--output")) {
    if (whatif.worst_first.empty() || !whatif.worst_first.front().passes)
      throw Refusal("nothing was written, since no failure was tried or the worst leaves no safe routing");
    save_if_asked(arguments, assess_failure(whatif, request, whatif.worst_first.front().failure));
  }
  print(arguments.has("--json") ? whatif_json(whatif) : whatif_text(whatif));
  write_page_if_asked(arguments, [&] { return whatif_page(whatif, shape_of(whatif.fabric, request.shape_file)); });
  return std::all_of(whatif.worst_first.begin(), whatif.worst_first.end(),
                     [](const Consequence& each) { return each.passes; })
             ? Status::fine
             : Status::bad_verdict;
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
                               html_option(),
                               {"--engine", "NAME", join(engine_names()) + " (default auto)"}}),
          {"weft whatif routing --each-switch", "weft whatif torus:6x6 --fail s0-0:2 s3-3"},
          run_whatif};
}

}  // namespace weft::cli
