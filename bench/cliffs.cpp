// Grows each family from about 100 to 10,000 hosts in small steps, and prints how far max_load over its bound moves
// from one step to the next. Only the hosts on each switch grow, so that neighbours have one shape.

#include <fmt/format.h>

#include <weft/pipelines.hpp>

int main() try {
  using namespace weft;
  for (const char* family :
       {"dragonfly:a=4,h=4,g=9", "dragonfly:a=8,h=4", "fattree:k=12", "hyperx:8x8", "torus:8x8", "torus:5x5x5",
        "mesh:8x8", "random:switches=64,degree=6", "dragonfly+:leaves=4,spines=4,h=4,g=17"}) {
    double last = 0;
    double largest = 0;
    std::string place;
    for (unsigned p = 1; p <= 240; p += 1 + p / 5) {
      const Fabric fabric = load_routable_fabric(fmt::format("{},p={}", family, p));
      if (fabric.host_count > 10'000) break;
      if (fabric.host_count < 100) continue;
      const Loads loads = loads_of(fabric, route_and_check(fabric, {}).routing);
      const double ratio = static_cast<double>(loads.max_load) / static_cast<double>(loads.load_bound);
      if (const double move = last == 0 ? 0 : std::abs(ratio / last - 1); move > largest)
        std::tie(largest, place) = std::pair(move, fmt::format("from {:.3f} to {:.3f} at p={}", last, ratio, p));
      last = ratio;
    }
    fmt::print("{:<40} {:4.1f}% {}\n", family, 100 * largest, place);
    std::fflush(stdout);
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
