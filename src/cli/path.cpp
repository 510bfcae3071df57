#include "cli/common.hpp"
#include "pipelines/diagnosis.hpp"
#include "report/diagnosis_report.hpp"

namespace weft::cli {
namespace {

Status run_path(const Arguments& arguments) {
  if (arguments.has("--through") ? arguments.has("SRC") : !arguments.has("DST"))
    throw InputError("give either a source and a destination, or --through; see --help");
  const auto [fabric, routing] = named(arguments, routing_or_stand_in(arguments.text("SOURCE")));
  print_warnings(fabric.warnings);
  if (arguments.has("--through")) {
    const SwitchPort cable = switch_port_named(fabric, arguments.text("--through"));
    if (cable.port == 0) throw InputError("--through needs a cable: add :PORT to the switch's name");
    const auto [there, back] = crossings(fabric, routing, cable);
    print((arguments.has("--json") ? crossings_json : crossings_text)(fabric, {there, back}));
    return Status::fine;
  }
  const std::vector<Path> paths = paths_between(fabric, routing, arguments.text("SRC"), arguments.text("DST"));
  print((arguments.has("--json") ? paths_json : paths_text)(fabric, paths));
  return std::ranges::any_of(paths, [](const Path& path) { return path.loss.has_value(); }) ? Status::bad_verdict
                                                                                            : Status::fine;
}

}  // namespace

Command path_command() {
  return {"path",
          "Show each hop between two hosts, both ways, or who crosses one cable",
          {{"SOURCE", "", "a routing folder, a folder or archive of dumps, or a fabric, which is then routed",
            Option::Count::required},
           {"SRC", "", "a host or a switch, by name, LID, GUID or pattern"},
           {"DST", "", "another"},
           {"--through", "NAME:PORT", "list the routes over the cable in this port"}},
          {"weft path /var/tmp/ibdiagnet2 gpu01 gpu17", "weft path routing --through leaf3:1/17/1"},
          run_path};
}

}  // namespace weft::cli
