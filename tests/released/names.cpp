// Written against Weft 0.1, with the names that have changed since.

#include "check/check.hpp"
#include "engines/choice_grower.hpp"
#include "engines/patch.hpp"
#include "engines/relief.hpp"
#include "engines/weaving.hpp"
#include "jobs/load.hpp"

int main() {
  using namespace weft;
  const Fabric fabric = load_routable_fabric("torus:5x5");
  Woven woven = weave_within(fabric, one_lane(fabric), balanced_within(fabric, shortest_choices(fabric), 2),
                             general_escape_trees(fabric, 1), 1);
  relieve(fabric, woven.order, woven.draft);
  Tree tree(fabric.switches.size());
  read_tree(fabric, woven.draft.tables, TargetId{0}, tree);
  Flows(fabric).follow(tree);
  const Traffic& traffic = woven.draft.traffic;
  const bool whole = patch(fabric, woven.order, traffic, fabric.home(TargetId{0}), tree).has_value();
  return whole && check(fabric, finish_weaving(fabric, "mine", woven)).fit_to_install() ? 0 : 1;
}
