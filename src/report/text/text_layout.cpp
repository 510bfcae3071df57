#include "report/text/text_layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"

namespace weft {

std::string aligned_facts(const Facts& facts) {
  std::size_t width = 0;
  for (const auto& fact : facts) width = std::max(width, fact.first.size());
  std::string text;
  for (const auto& [label, value] : facts) text += fmt::format("{:<{}}  {}\n", label, width, value);
  return text;
}

std::string aligned_table(const Table& table) {
  std::vector<std::size_t> widths(table.rows.front().size());
  const auto aligned_cells = [&](const auto& row) { return row.size() - (row.size() < widths.size() ? 1 : 0); };
  for (const auto& row : table.rows) {
    for (std::size_t i = 0; i < aligned_cells(row); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : table.rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const bool left = i < table.text_columns || i >= aligned_cells(row);
      text += left ? fmt::format("{:<{}}  ", row[i], widths[i]) : fmt::format("{:>{}}  ", row[i], widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string listed_lines(const std::string& heading, const std::vector<std::string>& lines, std::size_t most) {
  std::string text = lines.empty() ? "" : fmt::format("\n{}:\n", heading);
  for (std::size_t i = 0; i < std::min(lines.size(), most); ++i) text += fmt::format("  {}\n", lines[i]);
  return lines.size() <= most ? text
                              : text + fmt::format("  and {} more, which --json lists\n", grouped(lines.size() - most));
}

}  // namespace weft
