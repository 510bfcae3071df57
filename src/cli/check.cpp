#include <filesystem>

#include <weft/formats.hpp>

#include "cli/common.hpp"
#include "cli/interrupt.hpp"
#include "pipelines/dump_folder.hpp"
#include "pipelines/live.hpp"

namespace weft::cli {
namespace {

Assessment assess_source(const Arguments& arguments) {
  const std::string source = arguments.text("SOURCE");
  DumpFiles files{"", arguments.all("--lfts"), arguments.text("--path-sl"), arguments.text("--sl2vl"),
                  arguments.text("--mcfdbs")};
  const bool has_dumps = !files.tables.empty() || !(files.path_sls + files.sl2vl + files.multicast).empty();
  const auto assessed = [&](SavedRouting saved) { return assess_saved(named(arguments, std::move(saved))); };
  if (arguments.has("--live") == arguments.has("SOURCE") || (arguments.has("--live") && has_dumps))
    throw InputError("give either a SOURCE or --live; see --help");
  if (arguments.has("--live")) {
    SavedRouting live;
    tidily([&] { live = read_live_routing(); });
    return assessed(std::move(live));
  }
  if (has_dumps && is_routing_folder(source)) {
    SavedRouting saved = load_routing_folder(source);
    const Deviation deviation = read_back(files, saved);
    Assessment assessment = assessed(std::move(saved));
    assessment.deviation = deviation;
    return assessment;
  }
  if (is_folder_or_archive(source) && !is_routing_folder(source))
    return assessed(import_routing(with_files_in(source, files)));
  if (!has_dumps && !std::filesystem::is_regular_file(source)) return assessed(load_routing(source));
  if (files.tables.empty())
    throw InputError("to check a fabric, give its forwarding tables with --lfts; to route it, use weft route");
  files.fabric = source;
  return assessed(import_routing(files));
}

Status run_check(const Arguments& arguments) {
  check_save_options(arguments);
  const JobRequest job = job_request(arguments);
  Assessment assessment = assess_source(arguments);
  apply_server_settings(arguments, assessment);
  assessment.job = load_of_job(assessment.fabric, assessment.checked.routing, job);
  save_if_asked(arguments, assessment);
  print_assessment(arguments, assessment);
  return assessment.passes() ? Status::fine : Status::bad_verdict;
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
               html_option()}))),
          {"weft check routing", "weft check /var/tmp/ibdiagnet2", "weft check --live",
           "weft check /var/log/opensm --html audit.html", "weft check cluster.net --lfts tables.txt -o today",
           "weft check today --hosts 'gpu[01-16]' --pattern rail-rings"},
          run_check};
}

}  // namespace weft::cli
