// Times `weft route` on the largest subnets, and on fabrics with a tenth of their hosts.

#include <fmt/format.h>

#include <weft/formats.hpp>

#include "rig/process.hpp"

namespace weft::test {
namespace {

void run_all() {
  const Sandbox sandbox;
  fmt::print("{:<26} {:>7} {:>8} {:>9} {:>13} {:>6}\n", "fabric", "LIDs", "threads", "seconds", "ns per entry", "MB");
  for (const auto& [spec, threads] : {std::pair("dragonfly:a=11,h=6,p=6", 2),
                                      {"dragonfly:a=20,h=10,p=10", 2},
                                      {"dragonfly:a=20,h=10,p=10", 1},
                                      {"fattree:k=26,p=12", 2},
                                      {"fattree:k=54", 2},
                                      {"fattree:k=54", 1}}) {
    const Cost cost = cost_of(sandbox, fmt::format("weft route {} --threads {}", spec, threads));
    if (!read_file(sandbox / "out").starts_with("SAFE")) throw std::runtime_error(read_file(sandbox / "out"));
    const Fabric fabric = load_routable_fabric(spec);
    fmt::print("{:<26} {:7} {:8} {:9.2f} {:13.0f} {:6.0f}\n", spec, fabric.owner.size(), threads, cost.seconds,
               1e9 * cost.seconds / static_cast<double>(fabric.owner.size() * fabric.switches.size()), cost.megabytes);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace weft::test

int main() try { weft::test::run_all(); } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
