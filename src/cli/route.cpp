#include "common.hpp"

namespace weft::cli {
namespace {

Status run_route(const Arguments& arguments) {
  Site site{.request = route_request(arguments),
            .keep = arguments.has("--rebalance") ? Keep::only_sls : Keep::entries,
            .adds_groups = arguments.has("--adaptive"),
            .needs_plan = false};
  site.request.engine = engine_names()[one_of("engine", arguments.text("--engine", "auto"), engine_names())];
  site.request.drain = arguments.all("--drain");
  check_save_options(arguments);
  Fabric fabric = named(arguments, load_routable_fabric(arguments.text("FABRIC")));
  const SavedRouting earlier = arguments.has("--from") ? load_routing(arguments.text("--from"), false) : SavedRouting{};
  CheckedRouting goal =
      next(arguments.has("--from") ? std::optional(Held{earlier.fabric, earlier.routing}) : std::nullopt, fabric, site)
          .goal;
  Assessment assessment = assess(std::move(fabric), std::move(goal));
  apply_server_settings(arguments, assessment);
  Document document = document_of(assessment, site.request.shape_file);
  try {
    (arguments.has("--allow-loops") && traits_of(site.request.engine).may_loop ? save_evidence : save_own)(arguments,
                                                                                                           assessment);
  } catch (const Unproven&) {
    present(arguments, document);
    throw Refusal("nothing was written, since the routing has a loop. --allow-loops writes minhop's all the same");
  }
  if (arguments.has("--output") && storage_of(arguments) != Storage::compact && assessment.passes())
    document.facts.push_back(fact_on_lfts(assessment));
  return present(arguments, document);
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
           {"--rebalance", "", "with --from: keep only the SLs, and route afresh"},
           {"--drain", "NAME[:PORT]", "a switch or cable that no route between hosts may use, so that it can be pulled",
            Option::Count::repeated},
           {"--adaptive", "", "add adaptive groups that keep the proof; stock OpenSM cannot install them"},
           {"--allow-loops", "", "write the routing of minhop even if it has a credit loop"}})),
      {"weft route cluster.net -o routing", "ibnetdiscover | weft route - --from routing -o routing",
       "weft route routing --from routing --drain spine3 -o drained",
       "weft route fattree:k=8 -o routing --export ibdm"},
      run_route};
}

}  // namespace weft::cli
