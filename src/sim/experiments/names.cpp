// From the names that users give to a fabric and a plan.

#include <algorithm>

#include "import/import.hpp"
#include "sim/experiments/experiment.hpp"
#include "sim/schedule/collectives.hpp"

namespace weft {
namespace {

std::string without_fecn(const std::string& name) {
  return name.ends_with(fecn_suffix) ? name.substr(0, name.size() - fecn_suffix.size()) : name;
}

template <class Names>
bool is_among(const Names& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

}  // namespace

Fabric open_source(const std::string& source, const std::string& routing, ExperimentPlan& plan) {
  require_known_routing(routing);
  const std::string name = without_fecn(routing);
  const bool names_folder = !name.empty() && !is_among(routing_names(), name);
  name_routing(plan, names_folder || name.empty() ? "auto" + routing.substr(name.size()) : routing);
  if (!names_folder && !holds_routing(source))
    return plan.policy ? load_fabric(source, most_generated_hosts) : load_routable_fabric(source);
  SavedRouting saved = names_folder ? load_routing_on(load_routable_fabric(source), name) : load_routing(source);
  if (!plan.policy && (names_folder || name.empty() || plan.adaptive)) plan.tables = std::move(saved.routing);
  return std::move(saved.fabric);
}

void name_routing(ExperimentPlan& plan, const std::string& routing) {
  const std::string name = without_fecn(routing);
  one_of("routing", name, routing_names());
  plan.fecn = name != routing;
  plan.adaptive = name.starts_with("adaptive");
  if (name == "adaptive-flow") plan.changes.insert(plan.changes.begin(), {"per_flow", "yes", name});
  if (is_among(engine_names(), name)) plan.route.engine = name;
  if (is_among(names_of(sim::policies()), name)) plan.policy = find_named(sim::policies(), "policy", name);
}

void choose_model(ExperimentPlan& plan, const std::string& name) {
  const bool is_preset = name == "ib" || name == "booksim";
  plan.model = is_preset ? name : "ib";
  plan.changes.clear();
  if (is_preset) return;
  if (!std::filesystem::exists(name))
    throw InputError(unknown_choice("model", name, {"ib", "booksim"}) + ", or a model file");
  LineReader reader = LineReader::open(name);
  for (Assignment& each : read_assignments(reader)) {
    if (each.key != "base") {
      plan.changes.push_back(std::move(each));
      continue;
    }
    blaming(each.place, [&] { return one_of("base", each.value, {"ib", "booksim"}); });
    plan.model = each.value;
  }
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

std::vector<Described> traffic_kinds() {
  std::vector<Described> kinds;
  for (const sim::PatternKind& each : sim::patterns()) kinds.push_back({each.name, each.summary});
  for (const sim::Algorithm& each : sim::collectives()) kinds.push_back({each.name, each.summary});
  return kinds;
}

std::vector<Described> model_parameters() {
  std::vector<Described> all;
  for (const sim::Parameter& each : sim::parameters()) all.push_back({each.name, each.help});
  return all;
}

}  // namespace weft
