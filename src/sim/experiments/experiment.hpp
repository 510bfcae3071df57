#pragma once

#include <weft/sim.hpp>

#include "change/change.hpp"
#include "formats/text/line_reader.hpp"
#include "sim/core/scenario.hpp"

namespace weft {

inline constexpr std::string_view fecn_suffix = "+fecn";

// All of an experiment that is quick to work out.
struct Testbed {
  Fabric fabric;
  Shape shape;
  sim::Model model;
  std::optional<sim::PolicyKind> kind;
  std::optional<Routing> saved;
  TrafficRequest traffic;  // it says which the compute servers are
};
Testbed testbed_of(Fabric fabric, ExperimentPlan& plan);  // takes the plan's tables

// A network with its routing, ready to run. Its parts point at each other, so it stays where it is made.
struct Experiment : Testbed {
  Experiment(Fabric network, ExperimentPlan plan);
  Experiment(const Experiment&) = delete;
  Experiment& operator=(const Experiment&) = delete;

  std::string routing_name;
  std::string model_name;
  std::optional<CheckedRouting> checked;  // for tables
  std::unique_ptr<sim::Policy> policy;
  bool proven = false;  // free of deadlock
  std::vector<std::string> warnings;
  sim::Scenario scenario;
};

// Throws InputError unless the name is an engine, a policy or a folder.
void require_known_routing(const std::string& name);

// Throws as `run_workload` would for a mistake in the traffic, but runs nothing. Returns whether it is a closed
// workload.
bool check_traffic(const Testbed& testbed, const Workload& workload);

sim::Pattern pattern_named(const Testbed& testbed, const Workload& workload, const std::string& name);

// Re-routes without the cable, on the lanes that the experiment has, and plans the stages.
sim::Outage outage_of(const Experiment& experiment, const std::string& cable);

}  // namespace weft
