#include <weft/formats.hpp>
#include <weft/pipelines.hpp>

#include "cli/common.hpp"
#include "pipelines/cutover.hpp"

namespace weft::cli {
namespace {

Status run_route(const Arguments& arguments) {
  RouteRequest request = route_request(arguments);
  request.engine = arguments.text("--engine", "auto");
  one_of("engine", request.engine, engine_names());
  request.drain = arguments.all("--drain");
  const bool adaptive = arguments.has("--adaptive");
  if (adaptive && arguments.has("--drain"))
    throw InputError("adaptive groups would lead routes over what is drained: choose one");
  check_save_options(arguments);
  Fabric fabric = named(arguments, load_routable_fabric(arguments.text("FABRIC")));
  request = with_readings(std::move(request));
  std::optional<SavedRouting> earlier;
  if (arguments.has("--from")) {
    const std::string folder = arguments.text("--from");
    earlier = is_routing_folder(folder) ? load_routing_folder(folder, false) : load_routing(folder);
  }
  CheckedRouting checked = earlier ? reroute_as_planned(fabric, request, earlier->fabric, earlier->routing)
                                   : route_and_check(fabric, request);
  if (adaptive) checked = with_adaptive_groups(fabric, std::move(checked));
  Assessment assessment = assess(std::move(fabric), std::move(checked));
  apply_server_settings(arguments, assessment);
  const Verdict& verdict = assessment.checked.verdict;
  const bool writable =
      verdict.fit_to_install() || (arguments.has("--allow-loops") && traits_of(request.engine).may_loop);
  if (writable) save_if_asked(arguments, assessment);
  print_assessment(arguments, assessment, std::move(*request.options.readings));
  if (!writable && arguments.has("--output")) {
    throw Refusal("nothing was written, since the routing has a loop. --allow-loops writes minhop's all the same");
  }
  return verdict.passes() ? Status::fine : Status::bad_verdict;
}

}  // namespace

Command route_command() {
  return {
      "route",
      "Compute a routing and prove it free of credit loops",
      with_save_options(with_route_settings(
          {fabric_option(),
           {"--engine", "NAME", join(engine_names()) + " (default auto)"},
           {"--from", "OLD_DIR", "re-route: keep this routing's SLs, and as many of its entries as still work"},
           {"--drain", "NAME[:PORT]", "a switch or cable that no route between hosts may use, so that it can be pulled",
            Option::Count::repeated},
           {"--adaptive", "", "add adaptive groups that keep the proof; stock OpenSM cannot install them"},
           html_option(),
           {"--allow-loops", "", "write the routing of minhop even if it has a credit loop"}})),
      {"weft route cluster.net -o routing", "ibnetdiscover | weft route - --from routing -o routing",
       "weft route routing --from routing --drain spine3 -o drained",
       "weft route fattree:k=8 -o routing --export ibdm"},
      run_route};
}

}  // namespace weft::cli
