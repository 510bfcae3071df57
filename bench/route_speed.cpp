// Times routing engines inside OpenSM on ibsim, one after another, and prints each time as a ratio to the first's.

#include <fmt/format.h>
#include <unistd.h>

#include <sstream>

#include <weft/basics.hpp>
#include <weft/formats.hpp>

#include "rig/subnet_rig.hpp"

namespace weft::test {
namespace {

// Seconds and kilobytes of the n-th routing.
std::pair<double, double> timing(SubnetManager& manager, std::size_t n) {
  manager.wait_for("stopwatch: ", n, 3600);
  const std::string log = manager.log();
  if (occurrences(log, " status 0") < n) throw std::runtime_error("it did not route:\n" + log);
  std::size_t at = 0;
  for (std::size_t i = 0; i < n; ++i) at = log.find("stopwatch: ", at) + 11;
  std::pair<double, double> figures;
  std::istringstream(log.substr(at)) >> figures.first >> figures.second;
  return figures;
}

// `contender` is an engine, then perhaps a colon and the plugin's options. With `reroute`, three cables then die in
// turn.
void measure(const Fabric& fabric, const std::string& contender, bool reroute, double& first) {
  const auto print = [&](const std::string& name, std::pair<double, double> figures) {
    if (first == 0) first = figures.first;
    fmt::print("{:<24} {:9.3f} {:8.2f} {:9.0f}\n", name, figures.first, figures.first / first, figures.second / 1024);
    std::fflush(stdout);
  };
  const std::size_t colon = contender.find(':');
  const std::string options = colon == std::string::npos ? "" : "event_plugin_options " + contender.substr(colon + 1);
  SimulatedFabric simulated(fabric);
  SubnetManager manager(simulated, contender.substr(0, colon),
                        "event_plugin_name weft_opensm weft_stopwatch\n" + options);
  print(contender, timing(manager, 1));
  Random random(1);
  for (std::size_t dead = 1; reroute && dead <= 3; ++dead) {
    // One cable can cause two sweeps.
    manager.wait_for("SUBNET UP", 1, 600);
    std::size_t routings = 0;
    while (routings != occurrences(manager.log(), "stopwatch: ")) {
      routings = occurrences(manager.log(), "stopwatch: ");
      manager.wait_for("SUBNET UP", routings, 600);
      sleep(2);
    }
    const Channel& channel = fabric.channels[ChannelId{random.below(fabric.channels.size())}];
    simulated.unplug(fabric.node(channel.from), channel.from_port);
    print("  after a dead cable", timing(manager, routings + 1));
  }
}

}  // namespace
}  // namespace weft::test

int main(int argc, char** argv) try {
  const bool reroute = argc > 1 && argv[1] == std::string("--reroute");
  const int fabric_at = reroute ? 2 : 1;
  if (argc < fabric_at + 2) throw std::runtime_error("usage: route_speed [--reroute] FABRIC ENGINE[:OPTIONS]...");
  const weft::Fabric fabric = weft::load_routable_fabric(argv[fabric_at]);
  fmt::print("{:<24} {:>9} {:>8} {:>9}\n", "engine", "seconds", "ratio", "added MB");
  double first = 0;
  for (int i = fabric_at + 1; i < argc; ++i) weft::test::measure(fabric, argv[i], reroute && i == fabric_at + 1, first);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
