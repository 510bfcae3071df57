#pragma once

#include <memory>

#include <weft/sim.hpp>

#include "formats/text/settings_file.hpp"
#include "pipelines/route.hpp"
#include "sim/core/scenario.hpp"

namespace weft {

inline constexpr std::string_view fecn_suffix = "+fecn";

// A preset and changes to it. It becomes a `Model` once the fabric is known.
struct ModelChoice {
  std::string preset = "ib";
  std::vector<Assignment> changes{};
};
// `ib`, `booksim`, or a model file.
ModelChoice choose_model(const std::string& name);

// A fabric and a plan by their names, as a command line or a study gives them.
struct ExperimentRequest {
  std::string source;     // a fabric, or a routing folder
  std::string routing{};  // an engine, a policy or a folder, perhaps with +fecn; empty for the source's own or auto
  RouteRequest route{};
  unsigned policy_vls = 8;
  ModelChoice model{};
  bool allow_unproven = false;
  std::optional<sim::PolicyKind> own_policy{};  // in place of `routing`
  std::string name_map{};
};

// All of an experiment that is quick to work out.
struct Site {
  Fabric fabric;
  Shape shape;
  sim::Model model;
  std::optional<sim::PolicyKind> kind;
  std::optional<Routing> saved;
};
Site site_of(Fabric fabric, ExperimentPlan& plan);  // takes the plan's tables
Site open_site(const ExperimentRequest& request);

// A network with its routing, ready to run. Its parts point at each other, so it stays where it is made.
struct Experiment : Site {
  Experiment(Fabric network, ExperimentPlan plan);
  explicit Experiment(const ExperimentRequest& request);
  Experiment(const Experiment&) = delete;
  Experiment& operator=(const Experiment&) = delete;

  std::string routing_name;
  std::string model_name;
  std::optional<CheckedRouting> checked;  // for tables
  std::unique_ptr<sim::Policy> policy;
  bool proven = false;  // free of deadlock
  std::vector<std::string> warnings;
  sim::Scenario scenario;

 private:
  void prepare(Fabric network, ExperimentPlan plan);
};

// Throws InputError unless the name is an engine, a policy or a folder.
void require_known_routing(const std::string& name);
std::vector<std::string> routing_names();

}  // namespace weft
