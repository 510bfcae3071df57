#pragma once

#include "formats/text/line_reader.hpp"

namespace weft {

// Fabrics come first, the most telling of them first.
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
  unknown
};

// What a file with this line in it must be.
FileKind kind_of_line(std::string_view text);
// Skips to the first line that tells, and puts it back. Gives up after 200,000 lines.
FileKind sniff(LineReader& reader);

std::string_view to_string(FileKind kind);

}  // namespace weft
