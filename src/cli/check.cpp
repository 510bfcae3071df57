#include "common.hpp"

namespace weft::cli {
namespace {

Status run_check(const Arguments& arguments) {
  check_save_options(arguments);
  const JobRequest job = job_request(arguments);
  const DumpFiles files{"", arguments.all("--lfts"), arguments.text("--path-sl"), arguments.text("--sl2vl"),
                        arguments.text("--mcfdbs")};
  const bool is_live = arguments.has("--live");
  if (is_live == arguments.has("SOURCE") || (is_live && !files.is_empty()))
    throw InputError("give either a SOURCE or --live; see --help");
  FoundRouting found = is_live ? FoundRouting{} : load_with_dumps(arguments.text("SOURCE"), files);
  if (is_live) tidily([&] { found.saved = read_live_routing(); });
  Assessment assessment = assess_saved(named(arguments, std::move(found.saved)));
  assessment.deviation = found.deviation;
  apply_server_settings(arguments, assessment);
  assessment.job = load_of_job(assessment.fabric, assessment.checked.routing, job);
  save_evidence(arguments, assessment);
  return present(arguments, document_of(assessment));
}

}  // namespace

Command check_command() {
  return {"check",
          "Check a routing for lost routes and credit loops, and measure its load",
          with_server_settings(with_job_options(with_save_options(
              {{"SOURCE", "", "a routing folder, ibdiagnet's or OpenSM's folder or an archive of it, or a fabric dump"},
               {"--live", "",
                "read the fabric that this machine is attached to, with the standard tools; it changes nothing"},
               {"--lfts", "FILE|DIR",
                "forwarding tables from dump_fts, ibroute, an LFT or fdbs dump, or adaptive groups in a .far file",
                Option::Count::repeated},
               {"--path-sl", "FILE", "path SLs, as ibdmchk reads them"},
               {"--sl2vl", "FILE", "SL-to-VL tables, from OpenSM's dump or smpquery sl2vl"},
               {"--mcfdbs", "FILE", "multicast tables, from OpenSM's dump or dump_fts -M"},
               metrics_option()}))),
          {"weft check routing", "weft check /var/tmp/ibdiagnet2", "weft check --live",
           "weft check /var/log/opensm --html audit.html", "weft check cluster.net --lfts tables.txt -o today",
           "weft check today --hosts 'gpu[01-16]' --pattern shift"},
          run_check};
}

}  // namespace weft::cli
