#pragma once

// Specs such as `dragonfly:a=8,h=4,p=4`, and the fabrics that they stand for.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "fabric/cabling.hpp"

namespace weft {

inline constexpr std::size_t most_generated_hosts = 1U << 20U;
inline constexpr std::size_t most_generated_switches = 1U << 20U;
inline constexpr std::size_t most_generated_cables = 1U << 23U;

// Generated switches count up from here, in the order in which their topology lists them.
inline constexpr Guid first_switch_guid = 0x0200000001000000;

// Whether the text starts like a spec: a known shape and a colon.
bool is_spec(std::string_view text);

// One example for each shape.
std::vector<std::string> spec_examples();

// Throws InputError for a bad spec, or one past `most_hosts` or the limits above, before building anything.
Cabling generate(std::string_view spec, std::size_t most_hosts = most_generated_hosts);

}  // namespace weft
