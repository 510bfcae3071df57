#pragma once

// The heading of a list of cables, as Weft, UFM and sites' own spreadsheets have it.

#include <array>

#include "formats/text/csv.hpp"

namespace weft {

struct CableColumns {
  using Column = std::optional<std::size_t>;

  struct End {
    Column name, port, label, type, guid, port_guid, lid, lmc, ports;
    std::vector<std::size_t> places;  // such as the rack and the height
  };

  CsvHeader header;
  std::array<End, 2> ends{};
  Column speed{};
};

// Nothing unless the line has a column for the node and the port of each end.
std::optional<CableColumns> cable_columns(std::string_view line);

// Of a heading as `letters_of` gives it.
bool is_height_heading(std::string_view heading);

}  // namespace weft
