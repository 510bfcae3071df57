#pragma once

#include "formats/text/line_reader.hpp"

namespace weft {

enum class FileKind : std::uint8_t {
  net,
  subnet_list,
  port_list,
  link_info,
  lfts,
  fdbs,
  mcfdbs,
  sl2vl,
  psl,
  sl_classes,
  db_csv,
  net_dump,
  cable_list,
  groups,
  counters,
  modules,
  error_rates,
  graphml,
  gml,
  anynet,
  unknown
};

// What a file with this line in it must be.
FileKind kind_of_line(std::string_view text);

// Skips to the first line that tells, and puts it back. Gives up after 200,000 lines or 64 MiB.
inline constexpr std::size_t most_sniffed_lines = 200'000;
FileKind sniff(LineReader& reader);
// The same, keeping the skipped lines with their numbers.
FileKind sniff(LineReader& reader, std::vector<std::pair<std::size_t, std::string>>& skipped);

std::string_view to_string(FileKind kind);

}  // namespace weft
