#pragma once

#include "rig/process.hpp"

namespace weft::test {

// Opens a page of the sandbox in headless Chromium, runs the body of a function once the page's own script has, and
// returns its result, or its error, as text. Throws if the browser gives nothing.
std::string ask_page(const Sandbox& sandbox, const std::string& page, const std::string& function_body,
                     unsigned width = 1300);

}  // namespace weft::test
