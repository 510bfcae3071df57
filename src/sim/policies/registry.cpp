#include <array>

#include "sim/policies/policies.hpp"

namespace weft::sim {

std::span<const PolicyKind> policies() {
  using Watch = PolicyKind::Watch;
  static constexpr auto registry = std::to_array<PolicyKind>({
      {.name = "minimal",
       .summary = "shortest paths with no tables; closed-form on a dragonfly or torus",
       .make = make_minimal,
       .adaptive = false},
      {"valiant", "always through a random group, or switch where there are none", make_valiant},
      {"valiant-switch", "always through a random switch", make_valiant_switch},
      {"ugal-l", "a detour if the source switch's queues favour it", make_ugal_local},
      {.name = "ugal-g",
       .summary = "an oracle: a detour if all queues favour it",
       .make = make_ugal_global,
       .oracle = true},
      {"par", "as ugal-l, and decided again at the next switch", make_par},
      {.name = "amlr",
       .summary = "three route levels with congestion control",
       .make = make_amlr,
       .watch = Watch::whole_group,
       .controls_sources = true},
      {.name = "amlr-nocc",
       .summary = "amlr without notices, marking or source control",
       .make = make_amlr,
       .watch = Watch::own_ports},
  });
  return registry;
}

}  // namespace weft::sim
