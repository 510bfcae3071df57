#include <weft/formats.hpp>

#include "cli/common.hpp"
#include "cli/interrupt.hpp"
#include "formats/folder/plan_folder.hpp"
#include "report/html/pages.hpp"
#include "report/text/routing_report.hpp"
#include "report/update_report.hpp"

namespace weft::cli {
namespace {

Status run_update(const Arguments& arguments) {
  const std::vector<std::string> inputs{arguments.text("OLD_DIR"), arguments.text("NEW_DIR")};
  if (arguments.has("--output")) require_replaceable_plan(arguments.text("--output"), inputs);
  const Cutover cutover = plan_cutover(load_routing(inputs[0]), named(arguments, load_routing(inputs[1])));
  if (arguments.has("--output") && cutover.update.verdict.proven()) {
    tidily([&] {
      save_plan(arguments.text("--output"), cutover.update.stages.size(),
                [&](std::size_t stage, const std::filesystem::path& folder) {
                  save_in(folder, arguments, assess_saved({cutover.fabric, cutover.update.stages[stage].routing}));
                });
    });
  }
  print_warnings(cutover.fabric.warnings);
  print(arguments.has("--json") ? update_json(cutover) : update_text(cutover));
  write_page_if_asked(arguments, [&] { return update_page(cutover); });
  return cutover.update.verdict.hitless() ? Status::fine : Status::bad_verdict;
}

}  // namespace

Command update_command() {
  return {"update",
          "Plan the stages that take a live fabric from one routing to another with no loop and no lost packet",
          {{"OLD_DIR", "", "the routing that the switches hold", Option::Count::required},
           {"NEW_DIR", "", "the one that they are to get", Option::Count::required},
           {"-o,--output", "PLAN", "save the stages as the routing folders PLAN/stage-1, PLAN/stage-2 and so on"},
           compact_option(),
           html_option()},
          {"weft update today routing -o plan"},
          run_update};
}

}  // namespace weft::cli
