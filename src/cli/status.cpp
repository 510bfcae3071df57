// The commands that talk to a running plugin.

#include "common.hpp"

namespace weft::cli {
namespace {

std::vector<Option> with_state_option(std::vector<Option> options) {
  options.push_back({"--state", "DIR", "the plugin's state folder (default: the one of /etc/opensm/opensm.conf)"});
  return options;
}

Option wait_option() { return {"--wait", "", "return only once the switches hold the result"}; }

std::string folder_of(const Arguments& arguments) {
  constexpr const char* config = "/etc/opensm/opensm.conf";
  return arguments.has("--state") ? arguments.text("--state")
                                  : state_folder(std::filesystem::exists(config) ? config : "");
}

Status run_status(const Arguments& arguments) {
  return present(arguments, document_of(plugin_status(folder_of(arguments))));
}

Status run_drain(const Arguments& arguments) {
  if (!arguments.has("NAME")) throw InputError("name a switch, or a cable as NAME:PORT; see --help");
  return present(arguments, document_of(request_drain(folder_of(arguments), arguments.all("NAME"),
                                                      arguments.has("--undo"), arguments.has("--wait"))));
}

Status run_rebalance(const Arguments& arguments) {
  return present(arguments, document_of(request_rebalance(folder_of(arguments), arguments.has("--wait"))));
}

}  // namespace

Command status_command() {
  return {"status",
          "Show what the OpenSM plugin has installed, how far its update is, and what is drained",
          with_state_option({}),
          {"weft status"},
          run_status,
          false};
}

Command drain_command() {
  return {"drain",
          "Have the OpenSM plugin move all routes between hosts off switches or cables, so that they can be pulled",
          with_state_option({{"NAME", "", "a switch, or a cable as NAME:PORT", Option::Count::repeated},
                             wait_option(),
                             {"--undo", "", "bring them back into use"}}),
          {"weft drain spine3 --wait", "weft drain spine3 --undo"},
          run_drain,
          false};
}

Command rebalance_command() {
  return {"rebalance",
          "Have the OpenSM plugin route afresh, and go there by stages",
          with_state_option({wait_option()}),
          {"weft rebalance --wait"},
          run_rebalance,
          false};
}

}  // namespace weft::cli
