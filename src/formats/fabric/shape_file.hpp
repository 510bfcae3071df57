#pragma once

// A file that states each switch's group or coordinates, for cabling that is ambiguous; see docs/formats.md.

#include <optional>
#include <vector>

#include <weft/fabric.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

struct StatedPlaces {
  bool are_groups = false;
  std::size_t width = 0;  // numbers for each switch
  IdVector<SwitchId, std::vector<std::uint32_t>> places;
};

// Lines for switches that the fabric lacks are ignored, since switches fail. Throws InputError if one has no line.
StatedPlaces read_shape_file(LineReader& reader, const Fabric& fabric);

}  // namespace weft
