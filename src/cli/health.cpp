#include "common.hpp"

namespace weft::cli {
namespace {

Status run_health(const Arguments& arguments) {
  const Diagnosis health =
      diagnose_health({arguments.text("SOURCE"), arguments.all("--counters"), arguments.text("--since"),
                       job_request(arguments), arguments.text("--history"), arguments.text("--plan"),
                       arguments.text("--known"), arguments.text("--node-name-map"), progress_of("dump")});
  present(arguments, document_of(health));
  return settle_findings(arguments, health.faults, health.is_clean());
}

}  // namespace

Command health_command() {
  return {"health",
          "List what to fix, worst first: cables that flap, make errors or are slow, and the roots of congestion",
          with_finding_options(
              {{"SOURCE", "", "ibdiagnet's folder, archive or .db_csv; or any fabric or routing, with --counters"},
               {"--counters", "FILE", "a .db_csv or .pm, or the output of ibqueryerrors or perfquery",
                Option::Count::repeated},
               {"--since", "OLDER", "an earlier folder or file of counters: judge only what was counted since"},
               {"--history", "FOLDER",
                "dated dumps: say what is new, worse or fixed in SOURCE, or else in the newest of them"},
               {"--plan", "FILE", "a CSV of cables to compare the cabling with, and to take racks and heights from"},
               {"--known", "FILE", "accepted faults, as the rows that --csv writes; they do not count"},
               {"--hosts", "LIST", "a job's servers, as a Slurm host list: keep only what its routes cross"},
               {"--adapters", "PATTERN", "only their adapters that match, such as 'mlx5_[0-3]' (default: all)"},
               metrics_option()}),
          {"weft health /var/tmp/ibdiagnet2 --since yesterday.tgz",
           "weft health --history dumps --known known.csv --strict --metrics weft.prom",
           "weft health cluster.net --counters errors.txt --hosts 'gpu[01-16]'"},
          run_health};
}

}  // namespace weft::cli
