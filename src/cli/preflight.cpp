#include "common.hpp"

namespace weft::cli {
namespace {

Status run_preflight(const Arguments& arguments) {
  const std::vector<Finding> findings =
      preflight(arguments.text("CONFIG", "/etc/opensm/opensm.conf"), arguments.text("--opensm", "/usr/sbin/opensm"),
                arguments.text("--plugin"));
  return present(arguments, document_of(findings));
}

}  // namespace

Command preflight_command() {
  return {"preflight",
          "Check the plugin's version and OpenSM's configuration before a restart; it changes nothing",
          {{"CONFIG", "", "OpenSM's configuration (default /etc/opensm/opensm.conf)"},
           {"--opensm", "FILE", "the program (default /usr/sbin/opensm)"},
           {"--plugin", "FILE", "the plugin (default: the one on the loader's path)"}},
          {"weft preflight", "weft preflight new.conf --plugin build/release/libweft_opensm.so"},
          run_preflight,
          false};
}

}  // namespace weft::cli
