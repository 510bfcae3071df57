#pragma once

#include <string>

#include <weft/verify.hpp>

#include "rig/process.hpp"

namespace weft::test {

// The value at a JSON pointer such as "/shape/kind", as compact JSON. Throws if the text is not JSON or lacks it.
std::string json_at(const std::string& text, const std::string& pointer);
double number_at(const std::string& text, const std::string& pointer);

// Whether ibdmchk finds the routing in a folder written with `--export ibdm` free of credit loops.
// Throws if it gives no verdict.
bool ibdmchk_finds_no_loop(const Sandbox& sandbox, const std::string& folder, const std::string& flags = "");

}  // namespace weft::test
