#include "common.hpp"

namespace weft::cli {
namespace {

Status run_health(const Arguments& arguments) {
  const HealthRequest request{arguments.text("SOURCE"), arguments.all("--counters"), arguments.text("--since"),
                              job_request(arguments)};
  const Diagnosis health = diagnose_health(named(arguments, routing_or_stand_in(request.source)), request);
  present(arguments, document_of(health));
  return settle_findings(arguments, health.faults, health.is_clean());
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
