#include "jobs/experiment.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "check/bounds.hpp"
#include "check/check.hpp"
#include "fabric/spec.hpp"
#include "jobs/import.hpp"
#include "jobs/load.hpp"
#include "shape/readings.hpp"
#include "sim/parameters.hpp"
#include "sim/proof.hpp"

namespace weft {
namespace {

constexpr std::string_view fecn_suffix = "+fecn";

std::string without_fecn(const std::string& name) {
  return name.ends_with(fecn_suffix) ? name.substr(0, name.size() - fecn_suffix.size()) : name;
}

template <class Names>
bool is_among(const Names& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// A small dragonfly can be a ring as well. Then what the user asks of it decides.
Shape shape_for(const Fabric& fabric, const ExperimentRequest& request, bool needs_dragonfly) {
  if (request.route.shape_file.empty() && needs_dragonfly) {
    if (std::optional<Shape> dragonfly = recognise_dragonfly(fabric)) return std::move(*dragonfly);
  }
  return shape_of(fabric, request.route.shape_file);
}

void adopt_tables(Experiment& experiment) {
  const CheckedRouting& checked = *experiment.checked;
  if (checked.verdict.reach.lost_pairs > 0) {
    throw Refusal(fmt::format("the tables lose {}, so they cannot be simulated; weft check shows where",
                              counted(checked.verdict.reach.lost_pairs, "host pair")));
  }
  experiment.routing_name = checked.routing.engine;
  experiment.proven = checked.verdict.deadlock_free();
  if (!experiment.proven) experiment.warnings.emplace_back("these tables have a credit loop, so the run may deadlock");
  for (const std::string& assumption : checked.verdict.assumptions)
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
std::string flaw_of(Experiment& experiment, const ExperimentRequest& request) {
  const unsigned lanes = experiment.policy->lanes();
  if (lanes > request.policy_vls)
    return fmt::format("needs {} here, and may use only {} (see --vls)", counted(lanes, "VL"), request.policy_vls);
  if (experiment.fabric.switches.size() > most_proven_switches)
    return fmt::format("cannot be proven on more than {} switches", grouped(most_proven_switches));
  Dependencies proof = sim::policy_dependencies(experiment.fabric, *experiment.policy);
  std::vector<std::string> steps;
  for (const TracedHop& hop : proof.find_cycle()) {
    const Channel& channel = experiment.fabric.channels[hop.channel];
    steps.push_back(
        fmt::format("{} port {} VL {}", describe(experiment.fabric, channel.from), channel.from_port, hop.vl));
  }
  if (steps.empty() && request.own_policy) experiment.scenario.proof = std::move(proof);
  return steps.empty() ? "" : "has a credit loop: " + join(steps, " -> ");
}

void adopt_policy(Experiment& experiment, const sim::PolicyKind& kind, const ExperimentRequest& request) {
  experiment.routing_name = kind.name;
  experiment.policy = kind.make(experiment.fabric, experiment.shape, experiment.scenario.model);
  experiment.scenario.policy = experiment.policy.get();
  experiment.scenario.kind = kind;
  const std::string flaw = flaw_of(experiment, request);
  experiment.proven = flaw.empty();
  if (experiment.proven) return;
  // A closed-form routing exists for fabrics too large for tables or proofs, so there it runs with the label alone.
  const bool beyond_proof = !kind.adaptive && experiment.policy->lanes() <= request.policy_vls &&
                            experiment.fabric.switches.size() > most_proven_switches;
  if (!request.allow_unproven && !beyond_proof)
    throw Refusal(fmt::format("{} {}. --allow-unproven runs it all the same", kind.name, flaw));
  experiment.warnings.push_back(fmt::format("UNPROVEN: {} {}", kind.name, flaw));
}

}  // namespace

ModelChoice choose_model(const std::string& name) {
  if (name == "ib" || name == "booksim") return {name};
  if (!std::filesystem::exists(name))
    throw InputError(unknown_choice("model", name, {"ib", "booksim"}) + ", or a model file");
  ModelChoice choice;
  LineReader reader = LineReader::open(name);
  for (Assignment& each : read_assignments(reader)) {
    if (each.key != "base") {
      choice.changes.push_back(std::move(each));
      continue;
    }
    blaming(each.place, [&] { return one_of("base", each.value, {"ib", "booksim"}); });
    choice.preset = each.value;
  }
  return choice;
}

std::vector<std::string> routing_names() {
  std::vector<std::string> names = engine_names();
  for (const sim::PolicyKind& kind : sim::policies()) names.emplace_back(kind.name);
  return names;
}

void require_known_routing(const std::string& name) {
  const std::string plain = without_fecn(name);
  if (!plain.empty() && !std::filesystem::is_directory(plain)) one_of("routing", plain, routing_names());
}

Site open_site(const ExperimentRequest& request) {
  Site site;
  auto& [fabric, shape, model, kind, routing] = site;
  require_known_routing(request.routing);
  const std::string name = without_fecn(request.routing);
  kind = request.own_policy;
  if (!kind && is_among(names_of(sim::policies()), name)) kind = find_named(sim::policies(), "policy", name);
  const bool names_folder = !name.empty() && !is_among(routing_names(), name);
  const bool from_folder = std::filesystem::is_directory(request.source);

  if (names_folder || from_folder) {
    SavedRouting saved = load_routing(names_folder ? name : request.source);
    fabric = std::move(saved.fabric);
    if (names_folder && !from_folder) require_same_cabling(load_routable_fabric(request.source), fabric, name);
    if (!kind && (names_folder || name.empty())) routing = std::move(saved.routing);
  } else {
    fabric = kind ? load_fabric(request.source, most_generated_hosts) : load_routable_fabric(request.source);
  }
  if (fabric.host_count < 2) throw Refusal("a simulation needs at least two hosts");
  const std::vector<std::uint64_t> pieces = hosts_per_piece(fabric);
  if (kind ? pieces.size() > 1 : *std::max_element(pieces.begin(), pieces.end()) < fabric.host_count) {
    throw Refusal("the fabric is in pieces, and a simulation needs every host to reach every other");
  }
  shape = shape_for(fabric, request, kind && kind->adaptive && !request.own_policy);

  model = sim::preset_model(request.model.preset, shape.kind);
  for (const Assignment& change : request.model.changes) {
    blaming(change.place, [&] { sim::set_parameter(site.model, site.fabric, change.key, change.value); });
  }
  return site;
}

Experiment::Experiment(const ExperimentRequest& request)
    : Site(open_site(request)), model_name(request.model.preset), warnings(fabric.warnings) {
  const std::string name = without_fecn(request.routing);
  if (request.route.shape_file.empty()) warn_of_other_readings(fabric, shape, warnings);
  scenario.fabric = &fabric;
  scenario.model = model;
  if (saved) {
    Verdict verdict = check(fabric, *saved);
    checked = {std::move(*saved), std::move(verdict)};
  } else if (!kind) {
    RouteRequest route = request.route;
    route.engine = name.empty() ? "auto" : name;
    route.options.shape = shape;
    checked = route_and_check(fabric, route);
  }
  kind ? adopt_policy(*this, *kind, request) : adopt_tables(*this);
  const unsigned lanes = checked ? lanes_taken(fabric, *checked) : std::clamp(policy->lanes(), 1U, request.policy_vls);
  scenario.network = sim::wire_up(fabric, shape, scenario.model, lanes, scenario.kind.oracle);
  if (request.routing.ends_with(fecn_suffix)) {
    routing_name += fecn_suffix;
    scenario.control = sim::fecn_control(scenario.model, scenario.network);
  } else if (scenario.kind.controls_sources) {
    scenario.control = sim::amlr_control(scenario.model, scenario.network);
  }
}

}  // namespace weft
