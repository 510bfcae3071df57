// The folder that `update -o` writes: the routing folders stage-1 to stage-N.

#include <map>

#include <weft/formats.hpp>

#include <weft/text.hpp>
#include "formats/folder/staged_folder.hpp"

namespace weft {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view stage_name = "stage-";

std::map<std::size_t, fs::path> stages_in(const fs::path& folder) {
  std::map<std::size_t, fs::path> stages;
  for (const fs::directory_entry& entry :
       fs::exists(folder) ? fs::directory_iterator(folder) : fs::directory_iterator()) {
    const std::string name = entry.path().filename().string();
    const auto number =
        name.starts_with(stage_name) ? parse_integer<std::size_t>(name.substr(stage_name.size())) : std::nullopt;
    if (number && name[stage_name.size()] != '0') stages[*number] = entry.path();
  }
  return stages;
}

}  // namespace

void require_replaceable_plan(const fs::path& folder, const std::vector<std::string>& inputs) {
  require_writable_folder(folder);
  if (is_routing_folder(folder))
    throw InputError(printable(folder.string()) + " holds a routing: choose another folder for the plan");
  for (const auto& [number, stage] : stages_in(folder)) {
    require_replaceable(stage);
    for (const std::string& input : inputs) {
      if (std::error_code missing; fs::equivalent(stage, input, missing))
        throw InputError(printable(input) + " is a stage of the plan that would be replaced: choose another folder");
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(stage)) {
      if (!is_routing_file(entry.path().filename().string()) && !is_temporary_folder(entry))
        throw InputError(
            printable(entry.path().string()) +
            " was not written by Weft, and its stage would be replaced: move it, or choose another folder");
    }
  }
}

void save_plan(const fs::path& folder, std::size_t stages,
               const std::function<void(std::size_t, const fs::path&)>& save_stage) {
  const auto name_of = [](std::size_t number) { return std::string(stage_name) + std::to_string(number); };
  StagedFolder fresh(folder);
  for (std::size_t number = 1; number <= stages; ++number) save_stage(number - 1, fresh.path() / name_of(number));
  if (!fs::exists(folder)) return fresh.publish({});
  for (const auto& [number, stage] : stages_in(folder)) fs::rename(stage, fresh.path() / ("old-" + name_of(number)));
  for (std::size_t number = stages; number > 0; --number)
    fs::rename(fresh.path() / name_of(number), folder / name_of(number));
}

}  // namespace weft
