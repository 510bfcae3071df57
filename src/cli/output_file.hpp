#pragma once

#include "cli/command.hpp"

namespace weft::cli {

// Throws InputError if the file of this option cannot be written, or would replace an input or another output.
void check_output_file(const Arguments& arguments, const std::string& option);

}  // namespace weft::cli
