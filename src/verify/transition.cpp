#include "verify/transition.hpp"

#include "verify/mix.hpp"

namespace weft {

bool same_lanes(const Fabric& fabric, const LaneMaps& one, const LaneMaps& other) {
  bool same = true;
  for (SwitchId at : one.is_single_lane() && other.is_single_lane() ? IdRange<SwitchId>{} : fabric.switches.ids()) {
    each_turn(fabric, at, [&](Port in, const Channel& out) {
      same = same && one.at_turn(at, in, out.from_port) == other.at_turn(at, in, out.from_port);
    });
  }
  return same;
}

void add_transition(const Fabric& fabric, const Routing& before, const Routing& after, Dependencies& graph, Uses uses) {
  uses.switches = uses.multicast = true;
  Mix(fabric, before, after, uses).add_all(graph, true);
}

}  // namespace weft
