#include "common.hpp"

namespace weft::cli {
namespace {

Status run_path(const Arguments& arguments) {
  if (arguments.has("--through") ? arguments.has("SRC") : !arguments.has("DST"))
    throw InputError("give either a source and a destination, or --through; see --help");
  const auto [fabric, routing] = named(arguments, routing_or_stand_in(arguments.text("SOURCE")));
  if (arguments.has("--through"))
    return present(arguments, document_of(fabric, crossings(fabric, routing,
                                                            switch_port_named(fabric, arguments.text("--through")))));
  return present(arguments,
                 document_of(fabric, paths_between(fabric, routing, arguments.text("SRC"), arguments.text("DST"))));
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
