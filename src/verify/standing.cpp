// The one rule from what is known to what may be said: an unknown part allows no verdict, and an assumed one is named
// in the verdict unless the result would be the same whatever the part is.

#include "verify/standing.hpp"

namespace weft {

Knowledge doubts_that_matter(const Knowledge& given, LaneUse lanes) {
  Knowledge left;
  for (const Knowledge::Doubt& doubt : given.doubts()) {
    const bool is_about_lanes = doubt.part == Part::sls || doubt.part == Part::lanes || doubt.part == Part::multicast;
    const bool matters = doubt.part == Part::link_vls ? lanes.takes_several : !is_about_lanes || !lanes.is_safe_on_one;
    if (matters || doubt.certainty == Certainty::unknown) left.add(doubt);
  }
  return left;
}

void assume_only(Uses covered, Knowledge& knowledge) {
  if (!covered.sl0 || !covered.replies) {
    knowledge.assume(Part::applications,
                     "every application sends on the SL of its own path record (UCX and NCCL break that assumption, "
                     "since they always send on SL 0)");
  }
  if (!covered.switches)
    knowledge.assume(Part::applications, "switches and aggregation nodes send and receive too little to fill a buffer");
}

Standing Verdict::standing() const {
  if (!finished.routing()) return Standing::unchecked;
  if (!has_no_fault()) return Standing::refuted;
  const Certainty certainty = knowledge.overall();
  return certainty == Certainty::known     ? Standing::proven
         : certainty == Certainty::assumed ? Standing::assumed
                                           : Standing::unchecked;
}

}  // namespace weft
