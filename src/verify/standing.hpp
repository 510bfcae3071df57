#pragma once

// The one rule from what is known to what may be said: an unknown part allows no verdict, and an assumed one is named
// in the verdict unless the result would be the same whatever the part is.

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

}  // namespace weft
