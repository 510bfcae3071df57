#pragma once

#include <string>
#include <string_view>

#include "report/text/text_layout.hpp"

namespace weft {

// Safe in an element and in a quoted attribute. Everything below applies it to the text that it is given.
std::string escaped(std::string_view text);

std::string html_element(std::string_view tag, std::string_view text, std::string_view css_class = "");
std::string html_facts(const Facts& facts);
std::string html_table(const Table& table);
// Empty for no lines.
std::string html_list(std::string_view heading, const std::vector<std::string>& lines, std::string_view css_class = "");

// For the page's script to read.
std::string html_data(std::string_view id, std::string_view json);

// One file that loads nothing else, with the script that brings its tables and its picture to life.
// `body` and `script` go in as they are.
std::string html_page(std::string_view title, std::string_view body, std::string_view script = "");

}  // namespace weft
