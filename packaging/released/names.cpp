#include "names.hpp"

#include "engines/balance/choice_grower.hpp"
#include "engines/repair/local_mend.hpp"
#include "engines/turns/lower_peak.hpp"
#include "engines/turns/make_safe.hpp"

namespace weft {

ForwardingTables route_within(const Fabric& fabric, const ListChoices& list) {
  return route_within(fabric, list, Demand{});
}

Draft balanced_within(const Fabric& fabric, ListChoices list, unsigned most_passes) {
  return balanced_within(fabric, std::move(list), Demand{}, most_passes);
}

Woven weave_within(const Fabric& fabric, const LanePlan& plan, Draft unhindered, const EscapeTrees& escapes,
                   std::uint64_t seed) {
  return make_safe(fabric, plan, std::move(unhindered), escapes, seed);
}

Routing finish_weaving(const Fabric& fabric, std::string engine, Woven woven) {
  return finish_routing(fabric, std::move(engine), std::move(woven));
}

void relieve(const Fabric& fabric, const TurnOrder& order, Draft& draft) { lower_peak(fabric, order, draft); }

std::optional<std::vector<Resumed>> patch(const Fabric& fabric, const TurnOrder& order, const Traffic& traffic,
                                          SwitchId home, Tree& tree) {
  return mend_locally(fabric, order, traffic, home, tree);
}

}  // namespace weft
