#pragma once

#include <string>
#include <string_view>

#include "report/json_parts.hpp"

namespace weft {

// Safe in an element and in a quoted attribute.
std::string escaped(std::string_view text);

std::string html_element(std::string_view tag, std::string_view text, std::string_view css_class = "");
// For the page's script to read.
std::string html_data(std::string_view id, const Json& json);

}  // namespace weft
