// What a sweep stores for one point: its `identity` and its `result`.

#include "sim/sweep/record.hpp"

#include <fmt/format.h>

#include <set>

#include "formats/tables/table_files.hpp"
#include "report/simulation_json.hpp"

namespace weft {
namespace {

template <class Make>
auto opened(const Setup& setup, Make make) {
  ExperimentPlan plan = setup.plan;
  Fabric fabric = open_source(setup.source, setup.routing_name, plan);
  return make(std::move(fabric), plan);
}

// A spec says all about its fabric, and a file or folder can change under the same name.
std::string content_digest(const Setup& setup, const Testbed& testbed) {
  if (!testbed.saved && !std::filesystem::exists(setup.source.substr(0, setup.source.rfind(",p="))) &&
      setup.plan.route.shape_file.empty())
    return "";
  return digest(write_string([&](Output& out) {
    write_net(out, testbed.fabric);
    if (!setup.plan.route.shape_file.empty()) out.write(read_bytes(setup.plan.route.shape_file));
    if (!testbed.saved) return;
    write_lfts(out, testbed.fabric, testbed.saved->tables);
    write_sl2vl(out, testbed.fabric, testbed.saved->lanes);
    write_sl_classes(out, testbed.fabric, testbed.saved->sls);
  }));
}

Json setup_identity(const Setup& setup, const Testbed& testbed, const std::string& build) {
  const ExperimentPlan& plan = setup.plan;
  const EngineOptions& options = plan.route.options;
  return {{"part", setup.part},
          {"fabric", setup.fabric},
          {"routing", setup.routing},
          {"variant", setup.variant},
          {"build", build},
          {"content", content_digest(setup, testbed)},
          {"vls_allowed", testbed.kind ? plan.policy_vls : options.vls},
          {"sls_allowed", options.sls},
          {"tree", options.tree},
          {"allow_unproven", plan.allow_unproven},
          {"parameters", parameters_json(testbed)}};
}

}  // namespace

Identities::Identities(const Study& study, const std::string& build) : study_(study) {
  for (auto point = study.points.begin(); point != study.points.end();) {
    const std::size_t setup = point->setup;
    const Testbed testbed = opened(study.setups[setup], testbed_of);
    of_setup_.push_back(setup_identity(study.setups[setup], testbed, build));
    for (std::set<std::string> checked; point != study.points.end() && point->setup == setup; ++point) {
      if (!checked.insert(point->traffic).second) continue;
      if (const std::string file = file_of_traffic(point->workload.traffic); !file.empty())
        traffic_files_[point->traffic] = digest(read_bytes(file));
      try {
        check_traffic(testbed, point->workload);
      } catch (const Refusal&) {
        continue;  // recorded with its points
      }
    }
  }
}

Json Identities::of(std::size_t point) const {
  const auto& [setup, traffic, workload, searches] = study_.points[point];
  const auto given = [](std::optional<std::uint64_t> cycles) { return cycles ? Json(*cycles) : Json(); };
  Json identity = of_setup_[setup];
  identity.update({{"traffic", traffic},
                   {"load", searches ? Json("search") : Json(workload.loads.front())},
                   {"seed", workload.seed},
                   {"warmup", given(workload.warmup)},
                   {"cycles", given(workload.cycles)},
                   {"hosts", workload.hosts},
                   {"adapters", workload.adapters},
                   {"message_bytes", workload.message_bytes},
                   {"traffic_content", traffic_files_.contains(traffic) ? traffic_files_.at(traffic) : ""}});
  // Stored identities have these only where they are set.
  if (workload.is_flow_level) identity["fidelity"] = "flow";
  if (workload.ranks_per_server != 0) identity["ranks_per_server"] = workload.ranks_per_server;
  if (workload.crosses_rails) identity["cross_rails"] = true;
  // As it will read back from a file, where bytes that are not UTF-8 have been replaced.
  return Json::parse(json_text(identity));
}

std::string file_name_of(const Json& identity) {
  std::string place;
  for (const char* key : {"part", "fabric", "routing", "variant", "traffic", "load", "seed"})
    place += identity.at(key).dump();
  return digest(place) + ".json";
}

bool is_search(const Json& identity) { return identity.at("load").is_string(); }

std::string first_difference(const Json& stored, const Json& wanted) {
  const Json was = stored.flatten();
  const Json now = wanted.flatten();
  for (const Json* keys : {&now, &was}) {
    for (const auto& item : keys->items()) {
      const Json before = was.value(item.key(), Json());
      const Json after = now.value(item.key(), Json());
      if (before != after)
        return fmt::format("{} was {} and is now {}", item.key().substr(1), before.dump(), after.dump());
    }
  }
  return "";
}

struct PointRunner::Prepared {
  std::mutex making;
  std::shared_ptr<const Experiment> experiment;
};

// It takes seconds, and is the same for all routings.
Json PointRunner::ceiling_for(const Experiment& experiment, const StudyPoint& point) {
  const Json parameters = parameters_json(experiment);
  Json key{study_.setups[point.setup].source,
           shape_summary(experiment.shape),
           point.traffic,
           point.workload.seed,
           point.workload.hosts,
           point.workload.adapters};
  for (const char* name : {"link", "link_speeds", "default_speed", "self_traffic"})
    key.push_back(parameters.value(name, Json()));
  std::unique_lock lock(mutex_);
  Ceiling& ceiling = ceilings_[json_text(key)];
  lock = std::unique_lock(ceiling.making, std::defer_lock);
  lock.lock();
  if (ceiling.json.is_null()) ceiling.json = ceiling_json(ceiling_of(experiment, point.workload));
  return ceiling.json;
}

Json PointRunner::run(std::size_t point) {
  const StudyPoint& own = study_.points[point];
  std::unique_lock lock(mutex_);
  if (std::exchange(latest_setup_, own.setup) != own.setup) latest_ = std::make_shared<Prepared>();
  const std::shared_ptr<Prepared> prepared = latest_;
  lock.unlock();
  try {
    lock = std::unique_lock(prepared->making);
    if (!prepared->experiment) prepared->experiment = opened(study_.setups[own.setup], prepare_experiment);
    const Experiment& experiment = *prepared->experiment;
    lock.unlock();
    Workload workload = own.workload;
    workload.finds_ceiling = false;
    if (own.searches) {
      workload.loads.clear();
      return saturation_json(run_workload(experiment, workload));
    }
    Json result{{"engine", experiment.routing_name},
                {"labels", routing_labels(experiment)},
                {"proven", experiment.proven},
                {"host_count", experiment.fabric.host_count},
                {"vls", experiment.scenario.network.lanes},
                {"sls", experiment.checked ? Json(experiment.checked->verdict.sls) : Json()}};
    result.update(figures_json(experiment, run_workload(experiment, workload).points.front()));
    result.update(ceiling_for(experiment, own));
    return result;
  } catch (const Refusal& refusal) {
    return {{"refusal", refusal.what()}};
  }
}

}  // namespace weft
