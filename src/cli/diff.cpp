#include <weft/formats.hpp>

#include "cli/common.hpp"
#include "report/html/pages.hpp"
#include "report/text/phrases.hpp"
#include "report/text/routing_report.hpp"

namespace weft::cli {
namespace {

Status run_diff(const Arguments& arguments) {
  const Assessment before = assess_saved(load_routing(arguments.text("OLD_DIR")));
  const Assessment after = assess_cutover(before, load_routing(arguments.text("NEW_DIR")));
  if (!before.checked.routing.remark.empty()) print_warnings({"the old routing: " + before.checked.routing.remark});
  print_warnings(all_warnings(after.fabric, after.checked));
  print(arguments.has("--json") ? routing_json(after) : cutover_text(before, after));
  write_page_if_asked(arguments, [&] { return routing_page(after, recognise(after.fabric)); });
  return after.checked.verdict.passes() ? Status::fine : Status::bad_verdict;
}

}  // namespace

Command diff_command() {
  return {"diff",
          "Show what a cutover or rollback changes: entries, SLs, and loops on the way",
          {{"OLD_DIR", "", "the routing that the switches hold", Option::Count::required},
           {"NEW_DIR", "", "the one that they would get", Option::Count::required},
           html_option()},
          {"weft diff today routing", "weft diff routing today --json"},
          run_diff};
}

}  // namespace weft::cli
