#pragma once

#include <weft/verify.hpp>

namespace weft {

// What a proof has found out about the lanes.
struct LaneUse {
  bool is_safe_on_one;  // so under any SLs and SL-to-VL tables
  bool takes_several;
};

// The doubts that the result of such a proof depends on.
Knowledge doubts_that_matter(const Knowledge& given, LaneUse lanes);

// A proof that covers only some traffic assumes that there is no other.
void assume_only(Uses covered, Knowledge& knowledge);

// A port discards a packet that its table maps to a VL which the link does not run. This is the routing with VL 15 in
// those places, or nothing if there are none.
std::optional<Routing> without_missing_vls(const Fabric& fabric, const Routing& routing);

}  // namespace weft
