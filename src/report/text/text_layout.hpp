#pragma once

#include <string>
#include <utility>
#include <vector>

namespace weft {

using Facts = std::vector<std::pair<std::string, std::string>>;

// A line for each label and value.
std::string aligned_facts(const Facts& facts);

// A header row and the rows below it. A row may stop early; its last cell then runs on, as a remark.
struct Table {
  std::vector<std::vector<std::string>> rows;
  std::size_t text_columns = 1;  // these come first and align left; the others align right
};

std::string aligned_table(const Table& table);

// The first `most` lines under a heading. Empty for no lines.
std::string listed_lines(const std::string& heading, const std::vector<std::string>& lines, std::size_t most);

}  // namespace weft
