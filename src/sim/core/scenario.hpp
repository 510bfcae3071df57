#pragma once

#include <weft/policy.hpp>

#include "routing/dependencies.hpp"
#include "sim/congestion/throttle.hpp"
#include "sim/traffic/patterns.hpp"

namespace weft::sim {

// All that several runs share. It has either tables or a policy, and whatever it points to must outlive it.
struct Scenario {
  const Fabric* fabric = nullptr;
  Model model;
  const Routing* tables = nullptr;
  const Policy* policy = nullptr;
  PolicyKind kind{"", "", nullptr, false};
  Network network;  // with fewer lanes than an unproven policy asks for, the higher ones fold onto the last
  CongestionControl control;
  // If set, the run stops at any step outside it. A program's own policy could keep state that its proof cannot see.
  std::optional<Dependencies> proof{};
};

// Cables that die in mid-run, and the routings that follow. Those drop a packet by sending it to port 0.
struct Outage {
  std::vector<PortId> dead;
  std::vector<Routing> stages;
  double cycle = 0;  // when they die in a closed workload

  struct Moment {
    double cycle;
    std::string what;
    const Routing* routing;  // none for the death itself
  };
};
// In their order; none without an outage.
std::vector<Outage::Moment> moments_of(const Outage* outage, const Scenario& scenario);

struct RunPlan {
  const Pattern* traffic = nullptr;
  const Pattern* then = nullptr;  // takes over half way through the measured cycles
  double load = 0;                // as a share of each host's link
  // Unless one is given, the run finds its own length. A closed workload gives up after `cycles`.
  std::optional<std::uint64_t> warmup{};
  std::optional<std::uint64_t> cycles{};
  std::uint64_t seed = 1;
  EndpointId traced = no_id<EndpointId>;  // its first measured packet is followed
  bool needs_throughput = true;           // else a run may end as soon as it is seen to be saturated
  bool counts_ports = false;
  const Outage* outage = nullptr;
  bool keeps_timeline = false;
  Progress progress{};
};

}  // namespace weft::sim
