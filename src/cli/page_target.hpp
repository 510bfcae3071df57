#pragma once

#include "cli/command.hpp"

namespace weft::cli {

// Throws InputError if the page of --html cannot be written, or would replace an input or another output.
void check_page_target(const Arguments& arguments);

}  // namespace weft::cli
