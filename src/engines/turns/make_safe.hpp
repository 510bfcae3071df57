#pragma once

// Turns tables that ignore deadlock into safe ones within a lane plan.
//
//  1. Let their traffic choose the turns: rank the buffers so that few routes take a forbidden turn, while all turns of
//     an escape tree stay allowed. Several trees are tried, since an unlucky one forbids turns that hosts need.
//  2. If next to no route is forbidden, as on fat trees, keep the trees and mend them where they must change.
//     Otherwise negotiate: balance again over the allowed turns, let the routes that now crowd a channel weigh more,
//     improve the ranks, and repeat.
//  3. Lower the load of the busiest channels.

#include <string>

#include "engines/balance/balancer.hpp"
#include "engines/turns/turn_order.hpp"

namespace weft {

// The hosts' base LIDs are routed, and every route rises.
struct RankedDraft {
  TurnOrder order;
  Draft draft;
};

// The n-th escape tree to try.
using EscapeTrees = std::function<Backbone(std::size_t n)>;
EscapeTrees general_escape_trees(const Fabric& fabric, std::uint64_t seed);

RankedDraft make_safe(const Fabric& fabric, const LanePlan& plan, Draft unhindered, const EscapeTrees& escapes,
                      std::uint64_t seed);

// Gives away a few per cent of balance for time. If it `may_give_up`, it first tries the ranks on a few hosts, and
// routes no more if that shows that these lanes are too few.
struct Attempt {
  TurnOrder order;
  std::optional<Draft> draft{};
};
Attempt make_safe_quickly(const Fabric& fabric, const LanePlan& plan, Draft unhindered, const EscapeTrees& escapes,
                          std::uint64_t seed, bool may_give_up);

// Steps 1 and 2.
RankedDraft rank_and_mend(const Fabric& fabric, const LanePlan& plan, Draft unhindered, const EscapeTrees& escapes,
                          std::uint64_t seed);
// The same on one lane. On a large, whole tree it takes the routes to go up and then down, which saves following them.
RankedDraft rank_and_mend_tree(const Fabric& fabric, const Shape& tree, Draft unhindered, std::uint64_t seed);
// Steps 2 and 3, from given ranks.
RankedDraft negotiate_from(const Fabric& fabric, TurnOrder start, Draft unhindered, std::uint64_t seed);

// Routes the remaining LIDs, and adds the SL-to-VL tables.
Routing finish_routing(const Fabric& fabric, std::string engine, RankedDraft ranked);

}  // namespace weft
