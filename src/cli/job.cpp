#include "common.hpp"

namespace weft::cli {
namespace {

Option routes_option() {
  return {"SOURCE", "", "a routing folder, or a folder or archive of dumps with forwarding tables",
          Option::Count::required};
}

Status run_job(const Arguments& arguments) {
  if (!arguments.has("--hosts") && (arguments.has("--hostfile") || arguments.has("--spare") || arguments.has("--pick")))
    throw InputError("a remedy needs --hosts with the job's servers");
  const JobAdvice advice =
      advise({arguments.text("SOURCE"), job_request(arguments), arguments.text("--jobs"), arguments.text("--spare"),
              arguments.number("--pick", 2, UINT32_MAX, 0), arguments.text("--node-name-map")});
  if (arguments.has("--hostfile"))
    save_file(arguments.text("--hostfile"), [&](Output& out) { out.write(hostfile_of(advice)); });
  return present(arguments, document_of(advice));
}

Status run_probe(const Arguments& arguments) {
  const SavedRouting source = named(arguments, routing_or_stand_in(arguments.text("SOURCE")));
  std::vector<PairResult> results;
  for (const std::string& file : arguments.all("--results"))
    std::ranges::move(read_pair_results(file, source.fabric), std::back_inserter(results));
  const Probe probe = arguments.has("--results") ? explain_pair_results(source, results, arguments.text("--hosts"))
                                                 : plan_pair_tests(source, arguments.text("--hosts"));
  if (arguments.has("--simulate") && !arguments.has("--output"))
    throw InputError("--simulate needs -o for its results");
  const std::vector<double> gigabits = arguments.has("--simulate")
                                           ? simulate_pair_tests(source, probe.plan, progress_of("test"))
                                           : std::vector<double>{};
  if (arguments.has("--output"))
    save_file(arguments.text("--output"),
              [&](Output& out) { out.write(pair_tests_csv(source.fabric, probe.plan, gigabits)); });
  present(arguments, document_of(probe));
  return settle_findings(arguments, probe.findings, probe.unexplained_results == 0);
}

}  // namespace

Command job_command() {
  return {"job",
          "Tell how fast a job can run and why, and find a better order or choice of its servers",
          with_job_options(
              {routes_option(),
               {"--jobs", "FILE",
                "the running jobs: a Slurm host list in the order of the ranks, and perhaps a pattern, on each line"},
               {"--hostfile", output_file, "write the best order, with a server on each line, for Slurm or mpirun"},
               {"--spare", "LIST", "servers that could take the place of the job's"},
               {"--pick", "N", "choose this many of the listed servers"}}),
          {"weft job /var/tmp/ibdiagnet2 --hosts 'gpu[01-16]' --jobs running --hostfile order",
           "weft job routing --jobs running"},
          run_job};
}

Command probe_command() {
  return {
      "probe",
      "Plan pair tests that single out every cable, and name the slow cable or adapter from their results",
      with_finding_options(
          {routes_option(),
           {"-o,--output", output_file, "write the tests as CSV. After --results they are those that settle the rest"},
           {"--hosts", "LIST", "test only between these servers, as a Slurm host list"},
           {"--results", "FILE", "a plan with a column gbps, or any list or matrix of pair bandwidths",
            Option::Count::repeated},
           {"--simulate", "", "run the tests in the simulator, and write their gbps too"}}),
      {"weft probe /var/tmp/ibdiagnet2 -o plan.csv",
       "weft probe /var/tmp/ibdiagnet2 --results results.csv -o second.csv"},
      run_probe};
}

}  // namespace weft::cli
