#include "sim/experiments/experiment.hpp"

#include <fmt/format.h>

#include "sim/policies/proof.hpp"
#include "topology/recognise/readings.hpp"
#include "verify/cycles.hpp"

namespace weft {
namespace {

bool is_registered(const sim::PolicyKind& kind) {
  return std::ranges::any_of(
      sim::policies(), [&](const sim::PolicyKind& each) { return each.name == kind.name && each.make == kind.make; });
}

// A small dragonfly can be a ring as well. Then what the user asks of it decides.
Shape shape_for(const Fabric& fabric, const ExperimentPlan& plan) {
  if (!plan.route.shape_file.empty()) return shape_of(fabric, plan.route.shape_file);
  if (plan.route.options.shape) return *plan.route.options.shape;
  Readings readings;
  if (plan.policy && plan.policy->adaptive && is_registered(*plan.policy)) {
    if (const std::optional<Shape>& dragonfly = readings.dragonfly(fabric)) return *dragonfly;
  }
  return readings.best(fabric);
}

void adopt_tables(Experiment& experiment) {
  const CheckedRouting& checked = *experiment.checked;
  if (checked.verdict.knowledge.of(Part::tables) == Certainty::unknown)
    throw Refusal("the tables cannot be simulated, since " + checked.verdict.unknowns().front());
  if (checked.verdict.reach.lost_pairs > 0) {
    throw Refusal(fmt::format("the tables lose {}, so they cannot be simulated; weft check shows where",
                              counted(checked.verdict.reach.lost_pairs, "host pair")));
  }
  experiment.routing_name = checked.routing.engine;
  experiment.proven = checked.verdict.deadlock_free();
  for (const std::string& unknown : checked.verdict.unknowns())
    experiment.warnings.push_back(unknown + ": the run follows the entries that were read");
  if (!checked.verdict.loops.granted.empty())
    experiment.warnings.emplace_back("these tables have a credit loop, so the run may deadlock");
  experiment.scenario.kind.adaptive = !checked.routing.groups.empty();
  if (experiment.scenario.kind.adaptive)
    experiment.routing_name += experiment.model.per_flow ? ", adaptive by flow" : ", adaptive";
  experiment.warnings.insert(experiment.warnings.end(), checked.warnings.begin(), checked.warnings.end());
  for (const std::string& assumption : checked.verdict.assumptions())
    experiment.warnings.push_back("the proof and the run assume that " + assumption);
  experiment.scenario.tables = &checked.routing;
}

// Lanes that the tables name only for turns that no route makes, as torus-2QoS's do, get no share of the buffers.
unsigned lanes_taken(const Fabric& fabric, const CheckedRouting& checked) {
  const LaneMaps& lanes = checked.routing.lanes;
  const Sl highest_sl = checked.routing.sls.highest();
  unsigned span = checked.verdict.highest_vl + 1U;
  const auto include = [&](SlToVl table) { span = std::max(span, table.vl_span(highest_sl)); };
  for (EndpointId host : fabric.hosts()) {
    const Endpoint& end = fabric.endpoints[host];
    include(lanes.at_source(host));
    for (Port in : connected_ports(fabric, end.at)) include(lanes.at_turn(end.at, in, end.switch_port));
  }
  return span;
}

constexpr std::size_t most_proven_switches = 4096;

// Empty if the policy is proven.
std::string flaw_of(Experiment& experiment, const ExperimentPlan& plan) {
  const unsigned lanes = experiment.policy->lanes();
  if (lanes > plan.policy_vls)
    return fmt::format("needs {} here, and may use only {} (see --vls)", counted(lanes, "VL"), plan.policy_vls);
  if (experiment.fabric.switches.size() > most_proven_switches)
    return fmt::format("cannot be proven on more than {} switches", grouped(most_proven_switches));
  Dependencies proof = sim::policy_dependencies(experiment.fabric, *experiment.policy);
  std::vector<std::string> steps;
  for (const TracedHop& hop : find_cycle(proof)) {
    const Channel& channel = experiment.fabric.channels[hop.channel];
    steps.push_back(
        fmt::format("{} port {} VL {}", describe(experiment.fabric, channel.from), channel.from_port, hop.vl));
  }
  if (steps.empty() && !is_registered(experiment.scenario.kind)) experiment.scenario.proof = std::move(proof);
  return steps.empty() ? "" : "has a credit loop: " + join(steps, " -> ");
}

void adopt_policy(Experiment& experiment, const sim::PolicyKind& kind, const ExperimentPlan& plan) {
  experiment.routing_name = kind.name;
  experiment.policy = kind.make(experiment.fabric, experiment.shape, experiment.scenario.model);
  experiment.scenario.policy = experiment.policy.get();
  experiment.scenario.kind = kind;
  const std::string flaw = flaw_of(experiment, plan);
  experiment.proven = flaw.empty();
  if (experiment.proven) return;
  // A closed-form routing exists for fabrics too large for tables or proofs, so there it runs with the label alone.
  const bool beyond_proof = !kind.adaptive && experiment.policy->lanes() <= plan.policy_vls &&
                            experiment.fabric.switches.size() > most_proven_switches;
  if (!plan.allow_unproven && !beyond_proof)
    throw Refusal(fmt::format("{} {}. --allow-unproven runs it all the same", kind.name, flaw));
  experiment.warnings.push_back(fmt::format("UNPROVEN: {} {}", kind.name, flaw));
}

}  // namespace

Testbed testbed_of(Fabric fabric, ExperimentPlan& plan) {
  if (fabric.host_count < 2) throw Refusal("a simulation needs at least two hosts");
  const std::vector<std::uint64_t> pieces = hosts_per_piece(fabric);
  if (plan.policy ? pieces.size() > 1 : *std::max_element(pieces.begin(), pieces.end()) < fabric.host_count) {
    throw Refusal("the fabric is in pieces, and a simulation needs every host to reach every other");
  }
  if (plan.policy && plan.tables) throw InputError("an experiment takes tables or a policy, not both");
  Shape shape = shape_for(fabric, plan);
  sim::Model model = sim::preset_model(plan.model, shape.kind);
  for (const Assignment& change : plan.changes)
    blaming(change.place, [&] { sim::set_parameter(model, fabric, change.key, change.value); });
  if (plan.tune) plan.tune(model, fabric);
  return {std::move(fabric), std::move(shape),       std::move(model),
          plan.policy,       std::move(plan.tables), plan.route.traffic};
}

Experiment::Experiment(Fabric network, ExperimentPlan plan) : Testbed(testbed_of(std::move(network), plan)) {
  model_name = plan.model;
  warnings = fabric.warnings;
  if (plan.route.shape_file.empty() && !plan.route.options.shape) warn_of_other_readings(fabric, shape, warnings);
  scenario.fabric = &fabric;
  scenario.model = model;
  if (saved) {
    Verdict verdict = check(fabric, *saved);
    checked = {std::move(*saved), std::move(verdict)};
  } else if (!kind) {
    require_lids(fabric);
    plan.route.options.shape = shape;
    checked = route_and_check(fabric, plan.route);
  }
  if (checked && plan.adaptive && checked->routing.groups.empty())
    checked = with_adaptive_groups(fabric, std::move(*checked));
  kind ? adopt_policy(*this, *kind, plan) : adopt_tables(*this);
  const unsigned lanes = checked ? lanes_taken(fabric, *checked)
                                 : std::clamp(policy->lanes(), 1U, std::clamp(plan.policy_vls, 1U, data_vl_count));
  scenario.network = sim::wire_up(fabric, shape, scenario.model, lanes, scenario.kind.oracle);
  if (plan.fecn) {
    routing_name += fecn_suffix;
    scenario.control = sim::fecn_control(scenario.model, scenario.network);
  } else if (scenario.kind.controls_sources) {
    scenario.control = sim::amlr_control(scenario.model, scenario.network);
  }
}

std::shared_ptr<const Experiment> prepare_experiment(Fabric fabric, ExperimentPlan plan) {
  return std::make_shared<const Experiment>(std::move(fabric), std::move(plan));
}

bool is_proven(const Experiment& experiment) { return experiment.proven; }

}  // namespace weft
