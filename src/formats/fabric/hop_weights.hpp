#pragma once

#include <weft/fabric.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// One line of OpenSM's hop_weights_file: leaving this switch by this port counts as that many hops.
struct HopWeight {
  Guid guid;
  Port port;
  std::uint8_t weight;
};

std::vector<HopWeight> read_hop_weights(LineReader& reader);

// Lines for absent switches and cables are ignored, since they fail.
void set_hop_weights(Fabric& fabric, const std::vector<HopWeight>& weights);

}  // namespace weft
