#include <weft/sweep.hpp>

#include "bridge.hpp"

namespace weft::python {
namespace {

struct Run {
  std::shared_ptr<const Experiment> experiment;
  Simulation simulation;
  std::size_t channels;
};

Run simulated(const Fabric& fabric, const Assessment* tables, const std::string& routing, const Settings& settings,
              const std::string& model, const std::vector<std::pair<std::string, std::string>>& parameters,
              bool allows_unproven, const Workload& workload) {
  ExperimentPlan plan{.route = request_of(fabric, "auto", settings), .allow_unproven = allows_unproven};
  if (settings.flags.contains("vls")) plan.policy_vls = plan.route.options.vls;
  choose_model(plan, model);
  for (const auto& [key, value] : parameters) plan.changes.push_back({key, value, key});
  name_routing(plan, routing);
  if (tables != nullptr) plan.tables = tables->checked.routing;
  const std::shared_ptr<const Experiment> experiment = prepare_experiment(fabric, std::move(plan));
  return {experiment, run_workload(*experiment, workload), fabric.channels.size()};
}

Report report_on_run(const std::shared_ptr<const Run>& run, bool every_link) {
  const Experiment& experiment = *run->experiment;
  const Simulation& simulation = run->simulation;
  Report report{run, document_of(experiment, simulation, every_link)};
  report.outputs["csv"] = [&] { return simulation_csv(experiment, simulation); };
  if (simulation.workload.keeps_timeline)
    report.outputs["timeline"] = [&] { return timeline_json(experiment, simulation.points.front()); };
  if (simulation.workload.counts_ports) {
    report.outputs["counters"] = [&] {
      return write_string([&](Output& out) { write_counters(out, experiment, simulation.points.front()); });
    };
  }
  return report;
}

nb::object use_rows(const Run& run) {
  std::vector<double> use;
  for (const sim::Point& point : run.simulation.points) {
    for (ChannelId id : id_range<ChannelId>(0, run.channels)) use.push_back(point.channel_use(id));
  }
  return array_of(std::move(use), {run.simulation.points.size(), run.channels});
}

Report calibrated(const std::string& latency, const std::string& bandwidth) {
  const auto calibration = kept(calibrate(latency, bandwidth));
  Report report = report_on(calibration);
  report.outputs["model"] = [calibration] { return calibration->model; };
  return report;
}

// Of the ranks of an MPI job, only the first has a report.
std::optional<Report> swept(const std::string& study, const std::string& text, const std::string& folder,
                            const std::string& module_file) {
  std::optional<Document> document =
      run_sweep({.study = study, .folder = folder, .build = "python+" + digest(read_bytes(module_file)), .text = text});
  return document ? std::optional(Report{nullptr, std::move(*document)}) : std::nullopt;
}

}  // namespace

void add_simulator(nb::module_& module) {
  nb::class_<Workload>(module, "Workload")
      .def(nb::init<>())
      .def("set_flows", [](Workload& workload, const Fabric& fabric,
                           const Matrix<double>& matrix) { workload.flows = flows_of(fabric, matrix); })
      .def_rw("traffic", &Workload::traffic)
      .def_rw("schedule", &Workload::schedule)
      .def_rw("then", &Workload::then)
      .def_rw("hosts", &Workload::hosts)
      .def_rw("adapters", &Workload::adapters)
      .def_rw("message_bytes", &Workload::message_bytes)
      .def_rw("loads", &Workload::loads)
      .def_rw("warmup", &Workload::warmup)
      .def_rw("cycles", &Workload::cycles)
      .def_rw("seed", &Workload::seed)
      .def_rw("traced", &Workload::traced)
      .def_rw("counts_ports", &Workload::counts_ports)
      .def_rw("failing", &Workload::failing)
      .def_rw("ranks_per_server", &Workload::ranks_per_server)
      .def_rw("crosses_rails", &Workload::crosses_rails)
      .def_rw("is_flow_level", &Workload::is_flow_level)
      .def_rw("keeps_timeline", &Workload::keeps_timeline);
  nb::class_<Run>(module, "Run").def("report", report_on_run).def("use", use_rows);
  module.def("simulate", long_call(simulated), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg());
  module.def("parse_loads", [](const std::string& text) { return parse_loads(text); });
  module.def("calibrate", long_call(calibrated));
  module.def("sweep", long_call(swept));
}

}  // namespace weft::python
