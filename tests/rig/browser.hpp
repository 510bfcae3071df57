#pragma once

#include "rig/process.hpp"

namespace weft::test {

struct Window {
  enum class Browser : std::uint8_t { chromium, firefox };
  Browser browser = Browser::chromium;
  unsigned width = 1300;
};

// Opens a page of the sandbox in a headless browser, runs the body of a function once the page's own script has, and
// returns its result, or its error, as text. Throws if the browser gives nothing. `before` runs ahead of the page's
// script.
//
// The function has `all(selector)` and `type(input, text)`.
std::string ask_page(const Sandbox& sandbox, const std::string& page, const std::string& function_body,
                     Window window = {}, const std::string& before = "");

}  // namespace weft::test
