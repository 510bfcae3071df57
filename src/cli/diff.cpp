#include "cli/common.hpp"
#include "diagnose/differences.hpp"
#include "report/diagnosis_report.hpp"
#include "report/html/pages.hpp"
#include "report/text/phrases.hpp"
#include "report/text/routing_report.hpp"

namespace weft::cli {
namespace {

Status diff_routings(const Arguments& arguments) {
  const Assessment before = assess_saved(named(arguments, load_routing(arguments.text("OLD"))));
  const Assessment after = assess_cutover(before, named(arguments, load_routing(arguments.text("NEW"))));
  const Diagnosis cabling{after.fabric, differences(before.fabric, after.fabric)};
  if (!before.checked.routing.remark.empty()) print_warnings({"the old routing: " + before.checked.routing.remark});
  print_warnings(all_warnings(after.fabric, after.checked));
  print(arguments.has("--json")
            ? cutover_json(before, after, cabling.faults)
            : cutover_text(before, after) + (cabling.faults.empty() ? "" : '\n' + diagnosis_text(cabling)));
  write_page_if_asked(arguments, [&] { return cutover_page(before, after, cabling); });
  return std::max(settle_findings(arguments, cabling.faults),
                  after.checked.verdict.passes() ? Status::fine : Status::bad_verdict);
}

Status run_diff(const Arguments& arguments) {
  if (holds_routing(arguments.text("OLD")) && holds_routing(arguments.text("NEW"))) return diff_routings(arguments);
  const Fabric before = named(arguments, load_fabric(arguments.text("OLD"), highest_lid));
  const Fabric now = named(arguments, load_fabric(arguments.text("NEW"), highest_lid));
  const Diagnosis cabling{now, differences(before, now)};
  print_warnings(before.warnings);
  print_warnings(now.warnings);
  print(arguments.has("--json") ? diagnosis_json(cabling) : diagnosis_text(cabling));
  write_page_if_asked(arguments, [&] { return diagnosis_page(cabling); });
  return settle_findings(arguments, cabling.faults);
}

}  // namespace

Command diff_command() {
  return {
      "diff",
      "Show how two fabrics differ in their cables and hardware, and two routings in their entries, SLs and loops on "
      "the way",
      with_finding_options(
          {{"OLD", "", "an earlier fabric or routing, or a plan: a spec or a CSV of cables", Option::Count::required},
           {"NEW", "", "the present fabric, or the routing that it would get", Option::Count::required},
           html_option()}),
      {"weft diff monday.net today.net", "weft diff plan.csv /var/tmp/ibdiagnet2 --strict --csv walk.csv",
       "weft diff today routing"},
      run_diff};
}

}  // namespace weft::cli
