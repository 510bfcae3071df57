#include "common.hpp"

namespace weft::cli {
namespace {

Status run_compare(const Arguments& arguments) {
  const RouteRequest request = route_request(arguments);
  const std::string listed = arguments.text("--engines", join(engine_names(), ","));
  std::vector<std::string> engines;
  for (std::string_view name : split(listed, ','))
    engines.push_back(engine_names()[one_of("engine", name, engine_names())]);
  const Comparison comparison =
      compare_engines(named(arguments, load_routable_fabric(arguments.text("FABRIC"))), arguments.all("--with"),
                      engines, request, job_request(arguments), progress_of("engine"));
  return present(arguments, document_of(comparison, request.shape_file));
}

}  // namespace

Command compare_command() {
  return {"compare",
          "Route a fabric with several engines, and show their needs, verdicts and loads side by side",
          with_job_options(with_route_settings(
              {fabric_option(),
               {"--engines", "A,B,...", "the engines to run (default: all)"},
               {"--with", "DIR", "add a saved or imported routing of the same fabric", Option::Count::repeated}})),
          {"weft compare torus:8x8,p=2", "weft compare cluster.net --engines weave,updown,minhop --vls 1"},
          run_compare};
}

}  // namespace weft::cli
