#include "common.hpp"

namespace weft::cli {
namespace {

template <class Diff>
Status present_diff(const Arguments& arguments, const Diff& diff) {
  const Status status = present(arguments, document_of(diff));
  return std::max(status, settle_findings(arguments, diff.faults));
}

Status run_diff(const Arguments& arguments) {
  if (holds_routing(arguments.text("OLD")) && holds_routing(arguments.text("NEW"))) {
    SavedRouting before = named(arguments, load_routing(arguments.text("OLD")));
    return present_diff(arguments,
                        diff_routings(std::move(before), named(arguments, load_routing(arguments.text("NEW")))));
  }
  Fabric now = named(arguments, load_fabric(arguments.text("NEW"), highest_lid));
  const Fabric before = named(arguments, load_plan(arguments.text("OLD"), now));
  return present_diff(arguments, diff_fabrics(before, std::move(now)));
}

}  // namespace

Command diff_command() {
  return {
      "diff",
      "Show how two fabrics differ in their cables and hardware, and two routings in their entries, SLs and loops on "
      "the way",
      with_finding_options(
          {{"OLD", "", "an earlier fabric or routing, or a plan: a spec or a CSV of cables", Option::Count::required},
           {"NEW", "", "the present fabric, or the routing that it would get", Option::Count::required}}),
      {"weft diff monday.net today.net", "weft diff plan.csv /var/tmp/ibdiagnet2 --strict --csv walk.csv",
       "weft diff today routing"},
      run_diff};
}

}  // namespace weft::cli
