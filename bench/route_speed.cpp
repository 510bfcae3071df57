// Times routing engines inside OpenSM on ibsim, one after another, and prints each time as a ratio to the first's.

#include <fmt/core.h>

#include <sstream>

#include "jobs/load.hpp"
#include "rig/subnet_rig.hpp"

namespace {

// `contender` is an engine, then perhaps a colon and the plugin's options. Returns seconds and kilobytes.
std::pair<double, double> measure(const weft::Fabric& fabric, const std::string& contender) {
  const std::size_t colon = contender.find(':');
  const std::string options = colon == std::string::npos ? "" : "event_plugin_options " + contender.substr(colon + 1);
  const weft::test::SimulatedFabric simulated(fabric);
  weft::test::SubnetManager manager(simulated, contender.substr(0, colon),
                                    "event_plugin_name weft_opensm weft_stopwatch\n" + options);
  manager.wait_for("stopwatch: ", 1, 3600);
  const std::string log = manager.log();
  if (log.find(" status 0") == std::string::npos) throw std::runtime_error(contender + " did not route:\n" + log);
  std::pair<double, double> figures;
  std::istringstream(log.substr(log.find("stopwatch: ") + 11)) >> figures.first >> figures.second;
  return figures;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: route_speed FABRIC ENGINE[:OPTIONS]...");
  const weft::Fabric fabric = weft::load_routable_fabric(argv[1]);
  fmt::print("{:<24} {:>9} {:>8} {:>9}\n", "engine", "seconds", "ratio", "added MB");
  double first = 0;
  for (int i = 2; i < argc; ++i) {
    const auto [seconds, kilobytes] = measure(fabric, argv[i]);
    if (i == 2) first = seconds;
    fmt::print("{:<24} {:9.3f} {:8.1f} {:9.0f}\n", argv[i], seconds, seconds / first, kilobytes / 1024);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
