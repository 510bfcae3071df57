#pragma once

// The folder that `update -o` writes: the routing folders stage-1 to stage-N.

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace weft {

// Removes the files that Weft wrote, and the folder if no other is left.
void remove_routing_folder(const std::filesystem::path& folder);

// Throws InputError if the plan cannot be written, or would replace one of the `inputs` or a file that is not Weft's.
void require_replaceable_plan(const std::filesystem::path& folder, const std::vector<std::string>& inputs);

// Stages of two plans must never be mixed, and none may be missing. So all are written aside before an earlier plan is
// touched. Then stage-1 is the first to go and the last to come: a plan that has it is whole. Stages are counted from 0
// here.
void save_plan(const std::filesystem::path& folder, std::size_t stages,
               const std::function<void(std::size_t stage, const std::filesystem::path&)>& save_stage);

}  // namespace weft
