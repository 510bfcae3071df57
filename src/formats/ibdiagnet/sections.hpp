#pragma once

// The sections of ibdiagnet's .db_csv: from START_NAME to END_NAME, a header and its rows.
// Some columns hold management keys, so no message quotes a field, and only those that a reader asks for are looked at.

#include <cstdint>

#include "formats/text/csv.hpp"
#include "formats/text/line_reader.hpp"

namespace weft {

// Several times the ports of the largest subnet.
inline constexpr std::size_t most_section_rows = 2'000'000;

class Sections {
 public:
  using Column = std::optional<std::size_t>;

  explicit Sections(LineReader& reader) : reader_(reader) {}

  // Moves to the next section that has a header. Throws InputError if the file ends inside one.
  bool next_section();
  const std::string& name() const { return name_; }

  const CsvHeader& header() const { return header_; }
  // A row is split only as far as the columns that these three have given.
  Column use(Column column);
  Column find(std::string_view column) { return use(header_.find(column)); }
  // Throws InputError if the section has rows and no such column.
  Column require(std::string_view column);

  bool next_row();
  const CsvRow& row() const { return row_; }
  // Throws InputError unless the field is a number up to `highest`.
  std::uint64_t number(Column column, std::uint64_t highest = UINT64_MAX) const;
  std::uint64_t number_or_zero(Column column) const;

 private:
  bool next_line();

  LineReader& reader_;
  std::string name_;
  bool is_open_ = false;
  CsvHeader header_{""};
  std::string lacking_;
  std::size_t width_ = 0;  // up to the last column that was asked for
  std::size_t rows_ = 0;
  CsvRow row_;
};

}  // namespace weft
