#include "common.hpp"

namespace weft::cli {
namespace {

Status run_update(const Arguments& arguments) {
  const std::vector<std::string> inputs{arguments.text("OLD_DIR"), arguments.text("NEW_DIR")};
  if (arguments.has("--output")) require_replaceable_plan(arguments.text("--output"), inputs);
  const Cutover cutover = plan_cutover(load_routing(inputs[0]), named(arguments, load_routing(inputs[1])));
  const std::vector<Proven<Stage>>& stages = cutover.update.stages;
  const auto save_stage = [&](std::size_t i, const std::filesystem::path& folder) {
    save_routing_folder(folder, stages[i],
                        to_json(document_of(assess_saved({stages[i].fabric(), stages[i].routing()}))),
                        storage_of(arguments));
  };
  if (arguments.has("--output") && !stages.empty())
    tidily([&] { save_plan(arguments.text("--output"), stages.size(), save_stage); });
  return present(arguments, document_of(cutover));
}

}  // namespace

Command update_command() {
  return {"update",
          "Plan the stages that take a live fabric from one routing to another with no loop and no lost packet",
          {{"OLD_DIR", "", "the routing that the switches hold", Option::Count::required},
           {"NEW_DIR", "", "the one that they are to get", Option::Count::required},
           {"-o,--output", "PLAN", "save the stages as the routing folders PLAN/stage-1, PLAN/stage-2 and so on"},
           compact_option()},
          {"weft update today routing -o plan"},
          run_update};
}

}  // namespace weft::cli
