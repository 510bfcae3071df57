#pragma once

// What osu_latency and osu_bw print.

#include <map>

#include "formats/text/line_reader.hpp"

namespace weft {

enum class OsuTest : std::uint8_t { latency, bandwidth };

// By the size in bytes, the time in µs or the bandwidth in MB/s.
std::map<std::uint64_t, double> read_osu(LineReader& reader, OsuTest wanted);

}  // namespace weft
