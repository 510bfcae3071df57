#include "bridge.hpp"

namespace weft::python {
namespace {

Report diagnosed(const std::string& source, const std::vector<std::string>& counters, const std::string& since,
                 const JobRequest& job, const std::string& history, const std::string& plan, const std::string& known,
                 const std::string& node_name_map) {
  Report report = report_on(kept(diagnose_health({source, counters, since, job, history, plan, known, node_name_map})));
  report.outputs["metrics"] = [document = report.document] { return to_metrics(document); };
  return report;
}

template <class Ways>
Report report_on_ways(const Fabric& fabric, Ways ways) {
  const auto both = kept(std::pair(fabric, std::move(ways)));
  return {both, document_of(both->first, both->second)};
}

Report followed(const Assessment& routing, const std::string& source, const std::string& destination) {
  return report_on_ways(routing.fabric, paths_between(routing.fabric, routing.checked.routing, source, destination));
}

Report crossed(const Assessment& routing, const std::string& cable) {
  const Fabric& fabric = routing.fabric;
  return report_on_ways(fabric, crossings(fabric, routing.checked.routing, switch_port_named(fabric, cable)));
}

// On the routing, or else on the source, whose counters then count too.
Report advised(const Assessment* routing, const std::string& source, const JobRequest& job,
               const std::string& jobs_file, const std::string& jobs, const std::string& spare, std::size_t pick,
               const std::string& node_name_map) {
  const AdviceRequest request{source, job, jobs_file, spare, pick, node_name_map, jobs};
  const auto advice = kept(routing != nullptr ? advise(saved(*routing), request) : advise(request));
  Report report = report_on(advice);
  report.outputs["hostfile"] = [advice] { return hostfile_of(*advice); };
  return report;
}

Report probed(const Assessment& routing, const std::string& hosts, const std::vector<std::string>& files,
              bool simulates) {
  const SavedRouting source = saved(routing);
  std::vector<PairResult> results;
  for (const std::string& file : files)
    std::ranges::move(read_pair_results(file, source.fabric), std::back_inserter(results));
  const auto probe =
      kept(files.empty() ? plan_pair_tests(source, hosts) : explain_pair_results(source, results, hosts));
  Report report = report_on(probe);
  report.outputs["csv"] = [probe] { return faults_csv(probe->findings); };
  report.outputs["tests"] = [probe,
                             gigabits = simulates ? simulate_pair_tests(source, probe->plan) : std::vector<double>{}] {
    return pair_tests_csv(probe->fabric, probe->plan, gigabits);
  };
  return report;
}

}  // namespace

void add_diagnoses(nb::module_& module) {
  module.def("health", long_call(diagnosed));
  module.def("paths", long_call(followed));
  module.def("crossings", long_call(crossed));
  module.def("job", long_call(advised), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg());
  module.def("probe", long_call(probed));
}

}  // namespace weft::python
