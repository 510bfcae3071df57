// A document for the terminal.

#include <fmt/format.h>

#include <algorithm>

#include "report/phrases.hpp"

namespace weft {
namespace {

std::string aligned(const std::vector<Row>& rows, std::size_t columns, std::size_t text_columns) {
  std::vector<std::size_t> widths(columns);
  const auto aligned_cells = [&](const Row& row) { return row.cells.size() - (row.cells.size() < columns ? 1 : 0); };
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < aligned_cells(row); ++i) widths[i] = std::max(widths[i], row.cells[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const bool left = i < text_columns || i >= aligned_cells(row);
      text +=
          left ? fmt::format("{:<{}}  ", row.cells[i], widths[i]) : fmt::format("{:>{}}  ", row.cells[i], widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string section_text(const Section& section) {
  const std::size_t count = std::min(section.rows.size(), section.most_rows_in_text);
  std::vector<Row> rows(section.rows.begin(), section.rows.begin() + static_cast<std::ptrdiff_t>(count));
  std::string text = section.heading.empty() ? "" : section.heading + (rows.empty() ? "\n" : ":\n");
  if (section.form == Section::Form::table && !rows.empty()) rows.insert(rows.begin(), {section.columns});
  if (section.form == Section::Form::list && section.columns.size() > 2) {
    for (Row& row : rows) {
      std::vector<std::string> rest(row.cells.begin() + 1, row.cells.end());
      std::erase(rest, "");
      row.cells = {row.cells.front(), join(rest, " | ")};
    }
    text += aligned(rows, 2, 2);
  } else if (section.columns.size() > 1) {
    text += aligned(rows, section.columns.size(), section.text_columns);
  } else {
    for (std::size_t i = 0; i < rows.size(); ++i)
      text += (section.form == Section::Form::steps ? fmt::format("{:3}. ", i + 1) : "  ") + rows[i].cells[0] + '\n';
  }
  if (count < section.rows.size())
    text += fmt::format("  and {} more, which --json lists\n", grouped(section.rows.size() - count));
  return text;
}

}  // namespace

std::string warnings_text(const std::vector<std::string>& warnings) {
  std::string text;
  for (const std::string& warning : each_once(warnings)) text += "warning: " + warning + '\n';
  return text;
}

std::string body_text(const Document& document) {
  std::vector<std::string> blocks{document.headline + '\n'};
  std::vector<Row> facts;
  facts.reserve(document.facts.size());
  for (const auto& [label, value] : document.facts) facts.push_back({{label, value}});
  blocks.push_back(aligned(facts, 2, 2));
  for (const Section& section : document.sections) blocks.push_back(section_text(section));
  std::erase(blocks, "");
  return join(blocks, "\n");
}

}  // namespace weft
