#pragma once

// The workloads that AICB writes for SimAI: one training iteration, layer by layer.

#include "formats/text/line_reader.hpp"
#include "sim/schedule/training.hpp"

namespace weft {

sim::Training read_aicb(LineReader& reader);

}  // namespace weft
