// From the names in a request to a fabric and a plan.

#include <algorithm>
#include <filesystem>

#include <weft/formats.hpp>

#include "pipelines/dump_folder.hpp"
#include "pipelines/experiment.hpp"
#include "sim/core/parameters.hpp"

namespace weft {
namespace {

std::string without_fecn(const std::string& name) {
  return name.ends_with(fecn_suffix) ? name.substr(0, name.size() - fecn_suffix.size()) : name;
}

template <class Names>
bool is_among(const Names& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

std::pair<Fabric, ExperimentPlan> opened(const ExperimentRequest& request) {
  require_known_routing(request.routing);
  const std::string name = without_fecn(request.routing);
  ExperimentPlan plan{.route = request.route,
                      .policy_vls = request.policy_vls,
                      .allow_unproven = request.allow_unproven,
                      .model = request.model.preset};
  const bool names_folder = !name.empty() && !is_among(routing_names(), name);
  name_routing(plan, names_folder || name.empty() ? "auto" + request.routing.substr(name.size()) : request.routing);
  if (request.own_policy) plan.policy = request.own_policy;
  plan.route.options.shape.reset();  // a request states its shape by a file
  plan.tune = [&request, named = plan.tune](sim::Model& model, const Fabric& fabric) {
    if (named) named(model, fabric);
    for (const Assignment& change : request.model.changes)
      blaming(change.place, [&] { sim::set_parameter(model, fabric, change.key, change.value); });
  };
  const bool from_folder = holds_routing(request.source);
  const auto with_plan = [&](Fabric fabric) {
    if (!request.name_map.empty()) apply_node_name_map(fabric, request.name_map);
    return std::pair(std::move(fabric), std::move(plan));
  };
  if (!names_folder && !from_folder) {
    Fabric fabric =
        plan.policy ? load_fabric(request.source, most_generated_hosts) : load_routable_fabric(request.source);
    return with_plan(std::move(fabric));
  }
  SavedRouting saved =
      names_folder ? load_routing_on(load_routable_fabric(request.source), name) : load_routing(request.source);
  if (!plan.policy && (names_folder || name.empty() || plan.adaptive)) plan.tables = std::move(saved.routing);
  return with_plan(std::move(saved.fabric));
}

}  // namespace

void name_routing(ExperimentPlan& plan, const std::string& routing) {
  const std::string name = without_fecn(routing);
  one_of("routing", name, routing_names());
  plan.fecn = name != routing;
  plan.adaptive = name.starts_with("adaptive");
  if (name == "adaptive-flow") plan.tune = [](sim::Model& model, const Fabric&) { model.per_flow = true; };
  if (is_among(engine_names(), name)) plan.route.engine = name;
  if (is_among(names_of(sim::policies()), name)) plan.policy = find_named(sim::policies(), "policy", name);
}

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
  names.insert(names.end(), {"adaptive", "adaptive-flow"});
  for (const sim::PolicyKind& kind : sim::policies()) names.emplace_back(kind.name);
  return names;
}

void require_known_routing(const std::string& name) {
  const std::string plain = without_fecn(name);
  if (!plain.empty() && !is_folder_or_archive(plain)) one_of("routing", plain, routing_names());
}

Site open_site(const ExperimentRequest& request) {
  auto [fabric, plan] = opened(request);
  return site_of(std::move(fabric), plan);
}

Experiment::Experiment(const ExperimentRequest& request) {
  auto [network, plan] = opened(request);
  prepare(std::move(network), std::move(plan));
}

}  // namespace weft
