#pragma once

// GOAL, the language in which LogGOPSim takes a program's messages.

#include "formats/text/line_reader.hpp"
#include "sim/schedule/schedule.hpp"

namespace weft {

sim::Job read_goal(LineReader& reader);

}  // namespace weft
