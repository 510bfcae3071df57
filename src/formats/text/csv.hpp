#pragma once

// Rows of CSV, one to a line, as ibdiagnet and spreadsheets write them.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

class CsvRow {
 public:
  // Stops after `most` fields. The line must outlive the fields.
  void split(std::string_view line, char separator, std::size_t most);

  // Trimmed, and without its quotes. Empty for a column that the row lacks.
  std::string_view operator[](std::optional<std::size_t> column) const {
    return column && *column < fields_.size() ? fields_[*column] : std::string_view();
  }
  // The same, with doubled quotes made single.
  std::string text(std::optional<std::size_t> column) const;
  std::size_t size() const { return fields_.size(); }

 private:
  std::vector<std::string_view> fields_;
};

// Columns are found by the letters and digits of their names, in any case. The separator is the first comma, semicolon
// or tab.
class CsvHeader {
 public:
  explicit CsvHeader(std::string_view line);

  std::optional<std::size_t> find(std::string_view name) const;
  // As `letters_of` gives it.
  std::string_view name(std::size_t column) const {
    return column < names_.size() ? names_[column] : std::string_view();
  }
  std::size_t size() const { return names_.size(); }
  char separator() const { return separator_; }

 private:
  char separator_;
  std::vector<std::string> names_;
};

// Whether this is the first field of a row of totals.
bool is_total(std::string_view field);

}  // namespace weft
