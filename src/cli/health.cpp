#include "cli/common.hpp"
#include "pipelines/diagnosis.hpp"
#include "report/diagnosis_report.hpp"
#include "report/html/pages.hpp"

namespace weft::cli {
namespace {

Status run_health(const Arguments& arguments) {
  const std::string source = arguments.text("SOURCE");
  const JobRequest job = job_request(arguments);
  SavedRouting saved = named(arguments, routing_or_stand_in(source));
  Fabric& fabric = saved.fabric;
  Evidence evidence{arguments.has("--counters") ? Counters{} : load_counters(source, false)};
  for (const std::string& file : arguments.all("--counters"))
    append_counters(evidence.counters, load_counters(file, true));
  if (arguments.has("--since")) evidence.earlier = load_counters(arguments.text("--since"), true);
  evidence.reach = check(fabric, saved.routing, {.needs_loads = false}).reach;
  if (!job.hosts.empty()) {
    for (const std::vector<EndpointId>& server : select_servers(fabric, job.hosts, job.adapters))
      evidence.job.insert(evidence.job.end(), server.begin(), server.end());
  }
  const Diagnosis health{fabric, health_faults(fabric, saved.routing, evidence, fabric.warnings),
                         !evidence.counters.totals.empty() || evidence.counters.leaves_out_zeros};
  print_warnings(fabric.warnings);
  print(arguments.has("--json") ? diagnosis_json(health) : diagnosis_text(health));
  write_page_if_asked(arguments, [&] { return diagnosis_page(health); });
  const Status status = settle_findings(arguments, health.faults);
  return arguments.has("--strict") && health.has_counters == false ? Status::bad_verdict : status;
}

}  // namespace

Command health_command() {
  return {
      "health",
      "List what to fix, worst first: cables that flap, make errors or are slow, and the roots of congestion",
      with_finding_options(
          {{"SOURCE", "", "ibdiagnet's folder, archive or .db_csv; or any fabric or routing, with --counters",
            Option::Count::required},
           {"--counters", "FILE", "a .db_csv, or the output of ibqueryerrors or perfquery", Option::Count::repeated},
           {"--since", "OLDER", "an earlier folder or file of counters: judge only what was counted since"},
           {"--hosts", "LIST", "a job's servers, as a Slurm host list: keep only what its routes cross"},
           {"--adapters", "PATTERN", "only their adapters that match, such as 'mlx5_[0-3]' (default: all)"},
           html_option()}),
      {"weft health /var/tmp/ibdiagnet2 --since yesterday.tgz",
       "weft health cluster.net --counters errors.txt --hosts 'gpu[01-16]'"},
      run_health};
}

}  // namespace weft::cli
