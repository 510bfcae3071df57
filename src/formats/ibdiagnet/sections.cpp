#include "formats/ibdiagnet/sections.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <weft/text.hpp>

namespace weft {
namespace {

// A spreadsheet pads every line to the widest.
std::string_view marker_of(std::string_view line) { return line.substr(0, line.find(',')); }

}  // namespace

// False once the open section has ended.
bool Sections::next_line() {
  while (is_open_) {
    if (!reader_.next() || reader_.line().starts_with("START_"))
      reader_.fail(fmt::format("the section {} has no end: is the file truncated?", excerpt(name_)));
    const std::string_view line = reader_.line();
    is_open_ = !line.starts_with("END_") || marker_of(line).substr(4) != name_;
    if (is_open_ && line.find_first_not_of(',') != std::string_view::npos && line.front() != '#') return true;
  }
  return false;
}

bool Sections::next_section() {
  while (next_line()) continue;
  while (reader_.next()) {
    if (!reader_.line().starts_with("START_")) continue;
    name_ = marker_of(reader_.line()).substr(6);
    is_open_ = true;
    if (!next_line()) continue;
    header_ = CsvHeader(reader_.line());
    lacking_.clear();
    width_ = rows_ = 0;
    return true;
  }
  return false;
}

Sections::Column Sections::use(Column column) {
  if (column) width_ = std::max(width_, *column + 1);
  return column;
}

Sections::Column Sections::require(std::string_view column) {
  if (!header_.find(column)) lacking_ = column;
  return find(column);
}

bool Sections::next_row() {
  if (!next_line()) return false;
  if (!lacking_.empty()) reader_.fail(fmt::format("the section {} has no column {}", name_, lacking_));
  if (++rows_ > most_section_rows)
    reader_.fail(fmt::format("the section {} has more than the limit of {} rows", name_, grouped(most_section_rows)));
  row_.split(reader_.line(), ',', width_);
  return true;
}

std::uint64_t Sections::number(Column column, std::uint64_t highest) const {
  const std::optional<std::uint64_t> value = parse_number(row_[column]);
  if (!value || *value > highest) {
    reader_.fail(fmt::format("in the section {}, {} must be a number{}", name_,
                             excerpt(header_.name(column.value_or(0))),
                             highest == UINT64_MAX ? "" : fmt::format(" up to the limit of {}", highest)));
  }
  return *value;
}

std::uint64_t Sections::number_or_zero(Column column) const { return parse_number(row_[column]).value_or(0); }

}  // namespace weft
