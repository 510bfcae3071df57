#pragma once

// The assumptions that several readers make. Each follows the words "assuming that".

#include <string_view>

namespace weft {

inline constexpr std::string_view assumes_static = "no switch routes adaptively unless the dump says so";
inline constexpr std::string_view assumes_sl0 = "every path has SL 0";
inline constexpr std::string_view assumes_vl_is_sl = "each SL has the VL of its own number";
inline constexpr std::string_view assumes_one_vl = "all SLs share one VL";
inline constexpr std::string_view assumes_multicast_on_sl0 = "multicast uses SL 0";
inline constexpr std::string_view assumes_links_run_vls = "every link runs the VLs that the tables give it";

}  // namespace weft
