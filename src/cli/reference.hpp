#pragma once

#include "command.hpp"

namespace weft::cli {

// Both are made from the commands' own descriptions, so they cannot fall behind.
std::string man_page(const std::vector<Command>& commands);
std::string bash_completion(const std::vector<Command>& commands);

}  // namespace weft::cli
