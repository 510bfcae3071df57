#pragma once

#include "rig/process.hpp"

namespace weft::test {

// Runs the commands of a page of the manual that start with the prompt, in their order, and returns how many they were.
// Each must exit with 0, or with 1 if its comment says so, and print what the page shows below it. There `...` stands
// for what is left out. `configure` gets each line of a block of the kind `conf`.
unsigned follow_page(const std::filesystem::path& page, const std::string& prompt,
                     const std::function<Outcome(const std::string& command)>& run,
                     const std::function<void(const std::string& line)>& configure = nullptr);

}  // namespace weft::test
