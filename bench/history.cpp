// Times `health --history` on a quarter, a half and a whole year of daily dumps of 1,024 hosts.

#include <fmt/format.h>

#include "rig/made_up_cluster.hpp"
#include "rig/process.hpp"

namespace weft::test {
namespace {

void time_history() {
  const Sandbox sandbox;
  MadeUpCluster cluster("rails:servers=128,rails=8,k=64", 1);
  std::size_t faulty = cluster.plant(FaultKind::errors);
  for (int days = 1; days <= 365; ++days) {
    cluster.write(sandbox / "dumps" / cluster.day());
    cluster.pass_a_day();
    if (days % 10 == 0) cluster.mend(std::exchange(faulty, cluster.plant(FaultKind::flapping)));
    if (days != 91 && days != 182 && days != 365) continue;
    const Cost cost = cost_of(sandbox, "weft health --history dumps");
    fmt::print("{} dumps: {:.1f} s, {:.0f} ms each, {:.0f} MB\n", days, cost.seconds, 1000 * cost.seconds / days,
               cost.megabytes);
  }
}

}  // namespace
}  // namespace weft::test

int main() try { weft::test::time_history(); } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
